// Whose word to take, when backends show different boards. One that has been in another pool, or
// still is, may hold any board at all.
#pragma once

#include <cstdint>

#include "board/survey.h"

namespace mcring {

// From the weakest up.
enum class Witness : std::uint8_t {
  signpost,       // Its board does not route to it.
  member,         // Its board does.
  active_member,  // And some proxy drives or keeps that board.
  own,            // It is in the audience of the board that this proxy has.
};

// `known` is this proxy's board, if it has one. The sighting must hold a board.
[[nodiscard]] Witness standing_of(const Sighting& sighting, const Record* known);

// The sighting with the board to go by, among those of at least that standing. Null if there is none.
[[nodiscard]] const Sighting* best_witness(const Survey& survey, const Record* known, Witness least);

}  // namespace mcring
