// What the board says of a backend that has failed. docs/failover.md has the rules.
//
//   none --> failing --> down --> back --> none
//               |                 ^  |
//               +--- withdrawn ---+  +--> failing, as a new mark
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include "base/address.h"

namespace mcring {

struct Mark {
  enum class State : std::uint8_t { failing, down, back };

  State state = State::failing;
  std::uint64_t id = 0;                 // Random. It names the journal, and the keys at stand-ins.
  std::optional<Address> journal_host;  // Where writers list the keys that this backend misses.
  bool is_void = true;                  // The journal does not count, so the backend must be emptied.

  [[nodiscard]] bool is_down() const { return state == State::down; }

  bool operator==(const Mark&) const = default;
};

using Marks = std::map<Address, Mark>;

inline constexpr std::array<std::string_view, 3> mark_names{"failing", "down", "back"};

[[nodiscard]] constexpr std::string_view name_of(Mark::State state) {
  return mark_names[std::to_underlying(state)];
}

}  // namespace mcring
