#include "board/witness.h"

#include <map>
#include <utility>

namespace mcring {

Witness standing_of(const Sighting& sighting, const Record* known) {
  if (known != nullptr && known->audience.contains(sighting.backend)) return Witness::own;
  if (!sighting.record()->members.contains(sighting.backend)) return Witness::signpost;
  return sighting.claim || !sighting.keeper.empty() ? Witness::active_member : Witness::member;
}

const Sighting* best_witness(const Survey& survey, const Record* known, Witness least) {
  std::map<std::uint32_t, std::size_t> holders;
  for (const Sighting& sighting : survey.sightings) {
    if (sighting.record() != nullptr) ++holders[sighting.record()->fingerprint];
  }
  // Between live pools the one with more of the file's backends wins. Their versions say nothing.
  const auto weight_of = [&](const Sighting& sighting) {
    const Witness standing = standing_of(sighting, known);
    return std::pair(standing,
                     standing == Witness::active_member ? holders[sighting.record()->fingerprint] : 0);
  };
  const Sighting* best = nullptr;
  for (const Sighting& sighting : survey.sightings) {
    if (sighting.record() == nullptr || standing_of(sighting, known) < least) continue;
    if (best == nullptr || weight_of(sighting) > weight_of(*best) ||
        (weight_of(sighting) == weight_of(*best) && sighting.record()->outranks(*best->record()))) {
      best = &sighting;
    }
  }
  return best;
}

}  // namespace mcring
