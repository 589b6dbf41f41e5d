#include "routing/topology.h"

#include <map>
#include <utility>

namespace mcring {
namespace {

// 52 bits, so that tokens stay exact in clients that hold numbers as doubles.
std::uint64_t salt_of(const Address& address) {
  return digest(address.to_string())[0] >> 12U;
}

}  // namespace

Topology::Topology(Settings settings, RingInUse from, RingInUse to, const Aliases& aliases,
                   const Marks& marks, const Spread& spread)
    : settings_(std::move(settings)),
      from_(std::move(from)),
      to_(std::move(to)),
      is_steady_(!moves_keys() && marks.empty() && spread.empty()) {
  std::map<Address, NodeId> known;
  const auto add_nodes = [&](RingInUse& ring) {
    for (const BackendConfig& backend : ring.placement->config().backends) {
      const Address& address = server_of(aliases, backend.address);
      const auto [entry, added] = known.emplace(address, static_cast<NodeId>(nodes_.size()));
      if (added) nodes_.push_back({backend.name, address, salt_of(address)});
      known.emplace(backend.address, entry->second);
      ring.nodes.push_back(entry->second);
    }
  };
  add_nodes(from_);
  if (moves_keys()) add_nodes(to_);
  for (const auto& [address, mark] : marks) {
    Outage& outage = nodes_[known.at(address)].outage.emplace(Outage{mark.state, mark.id});
    if (mark.journal_host) outage.journal_host = known.at(*mark.journal_host);
  }
  spread_ = {spread, [&](const Address& host) { return known.at(host); }};
}

[[gnu::noinline]] Route Topology::route_in_change(std::string_view key, Position position,
                                                  NodeId old_owner) const {
  Route route{position, from_.nodes[old_owner], from_.nodes[old_owner]};
  if (moves_keys()) {
    const bool same_hash = from_.placement->config().key_hash == to_.placement->config().key_hash;
    route.to = to_.nodes[to_.placement->owner(same_hash ? position : to_.placement->position(key))];
  }
  route.spread = spread_.find(key, position);
  route.is_direct = !route.moves() && !nodes_[route.from].outage && route.spread == nullptr;
  return route;
}

std::shared_ptr<const Topology> topology_of(const Topology::Settings& settings, const Board& board,
                                            const PlaceRing& place) {
  if (uses_old_ring(board.stage) && uses_new_ring(board.stage))
    return topology_on_both_rings(settings, board, place);
  const Topology::RingInUse ring = uses_old_ring(board.stage)
                                       ? Topology::RingInUse{place(board.from), board.from_id}
                                       : Topology::RingInUse{place(board.newest_ring()), board.to_id};
  return std::make_shared<const Topology>(settings, ring, Topology::RingInUse{}, Aliases{},
                                          board.marks_of(board.members()), board.spread);
}

std::shared_ptr<const Topology> topology_on_both_rings(const Topology::Settings& settings, const Board& board,
                                                       const PlaceRing& place) {
  return std::make_shared<const Topology>(settings, Topology::RingInUse{place(board.from), board.from_id},
                                          Topology::RingInUse{place(board.newest_ring()), board.to_id},
                                          board.aliases, board.marks_of(board.audience()));
}

}  // namespace mcring
