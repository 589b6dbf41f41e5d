#include "routing/load_bound.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace mcring {
namespace {

constexpr std::size_t max_hosts = 64;  // Of one key.

// Parts of the way from a backend's share to its bound. Loads are estimates, so it acts before the bound, and
// aims well below that.
constexpr double alarm = 0.75;
constexpr double aim = 0.35;
constexpr double least_gain = 0.1;

struct Allotment {
  std::vector<double> loads;  // By node.
  Overflows overflows;
};

class Allotter {
 public:
  Allotter(const LoadBound& bound, const Board& board, const Placement& placement, const Heat& heat);

  [[nodiscard]] Allotment as_listed() const;
  [[nodiscard]] Allotment afresh(bool adds_copies) const;
  [[nodiscard]] bool relieves(const Allotment& next, const Allotment& before) const;

 private:
  struct Key {
    KeyId id;
    NodeId owner;
    const KeyHeat* heat;
    std::vector<std::pair<NodeId, unsigned>> copies;  // The hosts that it has, and their shares.
  };

  [[nodiscard]] bool is_marked(NodeId node) const {
    return board_.mark_of(placement_.node(node).address) != nullptr;
  }
  [[nodiscard]] double level(NodeId node, double part) const {
    return shares_[node] * (1 + part * (bound_.factor - 1));
  }

  void add_key(const KeyId& id, const KeyHeat& heat);
  void overflow(const Key& key, bool adds_copies, Allotment& allotment) const;

  const LoadBound& bound_;
  const Board& board_;
  const Placement& placement_;
  std::vector<double> demands_;  // By node: its load if there were no copies.
  std::vector<double> shares_;   // By node: its load if all went by weight.
  std::vector<Key> keys_;        // Those with the most fetches first.
};

Allotter::Allotter(const LoadBound& bound, const Board& board, const Placement& placement, const Heat& heat)
    : bound_(bound),
      board_(board),
      placement_(placement),
      demands_(placement.node_count()),
      shares_(placement.node_count()) {
  for (const auto& [node, owner] : heat.owners) demands_[placement.owner(owner.position)] += owner.fetches;
  for (const auto& [id, key] : heat.keys) add_key(id, key);
  std::ranges::stable_sort(keys_, std::greater(), [](const Key& key) { return key.heat->fetches; });
  // The cold keys of a backend that is down fall on all others alike.
  for (NodeId node = 0; node < shares_.size(); ++node) {
    shares_[node] = placement.node(node).weight;
    if (is_marked(node)) shares_[node] = demands_[node] = 0;
  }
  const double weights = std::reduce(shares_.begin(), shares_.end());
  const double per_weight = weights > 0 ? std::reduce(demands_.begin(), demands_.end()) / weights : 0;
  for (double& share : shares_) share *= per_weight;
}

void Allotter::add_key(const KeyId& id, const KeyHeat& heat) {
  Key key{id, placement_.owner(id.position), &heat};
  if (is_marked(key.owner)) {
    Ring::Walk walk(placement_.ring(), id.position);
    std::optional<NodeId> stand_in = walk.next();
    while (stand_in && is_marked(*stand_in)) stand_in = walk.next();
    if (stand_in) demands_[*stand_in] += heat.fetches;
    return;
  }
  for (const auto& [overflow, state, copy_id] : board_.spread) {
    if (overflow.key != id || state == HotCopy::State::going) continue;
    key.copies.emplace_back(index_of(placement_.config(), overflow.host), overflow.share);
  }
  // One that is nearly worth its copies keeps them, or they would come and go.
  const double leeway = key.copies.empty() ? 1 : 0.5;
  const bool is_worth_it = demands_[key.owner] + (key.copies.empty() ? 0 : heat.reads - heat.fetches) >=
                               leeway * bound_.worth.least_load &&
                           heat.reads >= leeway * 2 * bound_.worth.reads_per_write * heat.writes;
  if (is_worth_it && !bound_.unfit.contains(id)) keys_.push_back(std::move(key));
}

Allotment Allotter::as_listed() const {
  Allotment allotment{demands_};
  for (const Key& key : keys_) {
    for (const auto& [host, share] : key.copies) {
      const double part = key.heat->fetches * share / Overflow::whole;
      allotment.loads[key.owner] -= part;
      allotment.loads[host] += part;
    }
  }
  return allotment;
}

Allotment Allotter::afresh(bool adds_copies) const {
  Allotment allotment{demands_};
  for (const Key& key : keys_) overflow(key, adds_copies, allotment);
  return allotment;
}

// The hosts that it has come first, since a new one takes a grace. The others follow clockwise.
void Allotter::overflow(const Key& key, bool adds_copies, Allotment& allotment) const {
  std::vector<double>& loads = allotment.loads;
  const double fetches = key.heat->fetches;
  const double least =
      std::max({bound_.worth.least_reads, bound_.worth.reads_per_write * key.heat->writes,
                fetches / Overflow::whole, shares_[key.owner] * (bound_.factor - 1) * least_gain});
  double left = std::min(fetches, loads[key.owner] - level(key.owner, aim));
  std::size_t hosts = 0;
  const auto offer = [&](NodeId host, double at_least) {
    const Address& address = placement_.node(host).address;
    const double part = std::min(left, level(host, aim) - loads[host]);
    if (part <= at_least || host == key.owner || bound_.silent.contains(address)) return;
    if (hosts == max_hosts || allotment.overflows.size() == max_overflows) return;
    ++hosts;
    left -= part;
    loads[key.owner] -= part;
    loads[host] += part;
    allotment.overflows.push_back(
        {key.id, address, static_cast<unsigned>(std::lround(part / fetches * Overflow::whole))});
  };

  for (const auto& [host, share] : key.copies) offer(host, least / 2);
  Ring::Walk walk(placement_.ring(), key.id.position, 2 * max_hosts);
  while (adds_copies && left > least) {
    const std::optional<NodeId> host = walk.next();
    if (!host) break;
    if (std::ranges::none_of(key.copies, [&](const auto& copy) { return copy.first == host; }))
      offer(*host, least);
  }
  // Reads of a listed key share more fetches, which alone can relieve its owner. Unlisted, it would be back.
  if (hosts > 0 || key.copies.empty() || key.heat->reads <= least / 2 ||
      loads[key.owner] - fetches + key.heat->reads <= level(key.owner, aim))
    return;
  const Address& first = placement_.node(key.copies.front().first).address;
  if (!bound_.silent.contains(first) && allotment.overflows.size() < max_overflows)
    allotment.overflows.push_back({key.id, first, 0});
}

bool Allotter::relieves(const Allotment& next, const Allotment& before) const {
  for (NodeId node = 0; node < shares_.size(); ++node) {
    const double load = before.loads[node];
    if (load > level(node, alarm) && load - next.loads[node] > level(node, least_gain) - shares_[node])
      return true;
  }
  return false;
}

}  // namespace

std::optional<Overflows> LoadBound::revise(const Board& board, const Placement& placement,
                                           const Heat& heat) const {
  const Allotter allotter(*this, board, placement, heat);
  Allotment kept = allotter.afresh(false);
  if (Allotment grown = allotter.afresh(true); allotter.relieves(grown, kept))
    return std::move(grown.overflows);
  const auto is_live = [](const HotCopy& copy) { return copy.state == HotCopy::State::live; };
  const bool is_at_rest =
      kept.overflows.size() == board.spread.size() && std::ranges::all_of(board.spread, is_live);
  if (is_at_rest && !allotter.relieves(kept, allotter.as_listed())) return std::nullopt;
  return std::move(kept.overflows);
}

}  // namespace mcring
