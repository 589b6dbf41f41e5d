#include "board/rivals.h"

#include <algorithm>
#include <set>

#include "board/witness.h"

namespace mcring {

RecordPtr shun_other_pools(Survey& survey, const Record& own, const RingConfig& wanted,
                           const Claim* own_claim) {
  std::set<std::uint64_t> own_drivers;
  if (own_claim != nullptr) own_drivers.insert(own_claim->id);
  for (const Sighting& sighting : survey.sightings) {
    if (sighting.claim && own.audience.contains(sighting.backend)) own_drivers.insert(sighting.claim->id);
  }
  for (Sighting& sighting : survey.sightings) {
    if (sighting.record() == nullptr || standing_of(sighting, &own) != Witness::active_member) continue;
    if (sighting.claim && own_drivers.contains(sighting.claim->id)) continue;
    const Board& other = sighting.record()->board;
    if (other.newest_ring() == wanted && other.pool == own.board.pool)
      return std::get<RecordPtr>(sighting.copy->content);
    sighting = Sighting(sighting.backend, {}, {Contact::failed});
    sighting.in_other_pool = true;
  }
  return nullptr;
}

bool are_apart(const Record& one, const Record& other) {
  return std::ranges::none_of(other.audience,
                              [&](const Address& backend) { return one.audience.contains(backend); });
}

}  // namespace mcring
