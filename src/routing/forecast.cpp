#include "routing/forecast.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace mcring {
namespace {

using ServerOfNode = std::vector<std::size_t>;

// Sorting and merging takes a fraction of the memory that a map of the pairs would.
void merge_equal_moves(std::vector<Forecast::Move>& moves) {
  std::ranges::sort(moves, {}, [](const Forecast::Move& move) { return std::pair(move.from, move.to); });
  std::size_t kept = 0;
  for (const Forecast::Move& move : moves) {
    if (kept > 0 && moves[kept - 1].from == move.from && moves[kept - 1].to == move.to) {
      moves[kept - 1].fraction += move.fraction;
    } else {
      moves[kept++] = move;
    }
  }
  moves.resize(kept);
}

void compare_arcs(Ring::Arcs old_arcs, const ServerOfNode& old_servers, Ring::Arcs new_arcs,
                  const ServerOfNode& new_servers, Forecast& result) {
  std::size_t merge_at = 1024;
  for (std::uint64_t reached = 0; reached < Ring::Arcs::positions;) {
    const std::uint64_t end = std::min(old_arcs.end(), new_arcs.end());
    const Forecast::Move move{old_servers[old_arcs.owner()], new_servers[new_arcs.owner()],
                              static_cast<double>(end - reached) / Ring::Arcs::positions};
    if (move.from == move.to) result.servers[move.from].kept += move.fraction;
    if (move.from != move.to && end > reached) result.moves.push_back(move);
    if (result.moves.size() == merge_at) {
      merge_equal_moves(result.moves);
      merge_at = std::max(merge_at, 4 * result.moves.size());
    }
    reached = end;
    (old_arcs.end() == end ? old_arcs : new_arcs).next();
  }
  merge_equal_moves(result.moves);
  std::ranges::stable_sort(result.moves, std::greater(), &Forecast::Move::fraction);
}

}  // namespace

Forecast forecast(const Placement& old_ring, const Placement& new_ring) {
  const KeyHash& old_hash = old_ring.config().key_hash;
  const KeyHash& new_hash = new_ring.config().key_hash;
  Forecast result{.is_rehashed = old_hash.kind != new_hash.kind, .changes_tag = old_hash.tag != new_hash.tag};
  std::map<Address, std::size_t> known;
  const auto add_servers = [&](const Placement& ring, bool Forecast::Server::* is_in,
                               double Forecast::Server::* share) {
    ServerOfNode indices;
    const std::vector<double> shares = ring.ring().shares();
    for (NodeId node = 0; node < ring.node_count(); ++node) {
      const auto [entry, added] = known.emplace(ring.node(node).address, result.servers.size());
      if (added) result.servers.push_back({.address = entry->first});
      Forecast::Server& server = result.servers[indices.emplace_back(entry->second)];
      server.name = ring.node(node).name;
      server.*is_in = true;
      server.*share = shares[node];
    }
    return indices;
  };
  const ServerOfNode old_servers =
      add_servers(old_ring, &Forecast::Server::is_in_old, &Forecast::Server::before);
  const ServerOfNode new_servers =
      add_servers(new_ring, &Forecast::Server::is_in_new, &Forecast::Server::after);
  if (!result.is_rehashed)
    compare_arcs(Ring::Arcs(old_ring.ring()), old_servers, Ring::Arcs(new_ring.ring()), new_servers, result);
  for (Forecast::Server& server : result.servers) {
    if (result.is_rehashed) server.kept = server.before * server.after;
    result.moved += server.before - server.kept;
  }
  return result;
}

}  // namespace mcring
