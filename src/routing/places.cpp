#include "routing/places.h"

#include <algorithm>

#include "board/keys.h"
#include "protocol/effects.h"
#include "protocol/renaming.h"

namespace mcring {
namespace {

struct Search {
  std::optional<Place> place;  // None if every backend that it tried is down.
  bool blocked = false;
};

// With `owner_is_down`, it finds what a proxy would that has not yet seen the owner come back.
Search find_place(const Topology& topology, Side side, std::string_view key, bool owner_is_down,
                  std::vector<Listing>& listings) {
  const Topology::RingInUse& ring = topology.ring(side);
  Ring::Walk walk(ring.placement->ring(), ring.placement->position(key));
  Place place;
  while (const std::optional<NodeId> member = walk.next()) {
    place.node = ring.nodes[*member];
    const std::optional<Topology::Outage>& outage = topology.nodes()[place.node].outage;
    if (!outage) return {std::move(place)};
    if (!std::exchange(owner_is_down, false) && outage->state != Mark::State::down) return {.blocked = true};
    if (outage->journal_host) {
      Listing listing{outage->mark_id, *outage->journal_host, std::string(place.name_of(key))};
      if (!std::ranges::contains(listings, listing)) listings.push_back(std::move(listing));
    }
    place.stand_in_name = keys::stand_in(outage->mark_id, ring.id, place.name_of(key));
  }
  return {};
}

}  // namespace

Places::Places(const Topology& topology, std::string_view key, const Route& route)
    : from{route.from}, to{route.to} {
  const std::optional<Topology::Outage>& outage = topology.nodes()[route.from].outage;
  if (!outage && !topology.nodes()[route.to].outage) return;
  if (!topology.moves_keys() && outage->state == Mark::State::back) {
    const Search stand_in = find_place(topology, Side::from, key, true, listings);
    access = stand_in.blocked ? Access::blocked : Access::returning;
    from = stand_in.place.value_or(to);
    std::erase_if(listings, [&](const Listing& listing) { return listing.mark_id == outage->mark_id; });
    return;
  }
  const Search old = find_place(topology, Side::from, key, false, listings);
  const Search next = topology.moves_keys() ? find_place(topology, Side::to, key, false, listings) : old;
  if (old.blocked || !next.place) access = Access::blocked;
  to = next.place.value_or(to);
  from = old.place.value_or(to);  // With all of the old ring down, there is nothing to move.
}

bool Places::admit(const RequestTraits& traits, std::string_view line) const {
  if (access != Access::open) return access == Access::returning && overwrites(traits, line);
  return can_rename(line) || (from.stand_in_name.empty() && to.stand_in_name.empty());
}

}  // namespace mcring
