// Measures the ring: balance, movement, memory and lookup time. Exits 1 if a target is missed.
#include "ring/ring.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <string>
#include <vector>

#include "config/config.h"
#include "ring/points.h"
#include "routing/placement.h"

namespace mcring {
namespace {

constexpr std::size_t key_count = 10'000'000;

RingConfig equal_backends(std::size_t count, std::size_t virtual_nodes) {
  RingConfig pool{.virtual_nodes = virtual_nodes};
  for (std::size_t index = 0; index < count; ++index) {
    pool.backends.push_back({fmt::format("10.0.{}.{}:11211", index / 250, index % 250 + 1), {}});
  }
  return pool;
}

std::vector<Position> key_positions() {
  std::vector<Position> positions(key_count);
  for (std::size_t key = 0; key < key_count; ++key) positions[key] = KeyHash{}(std::to_string(key));
  return positions;
}

double percent_of_keys(std::size_t keys) {
  return 100.0 * static_cast<double>(keys) / key_count;
}

bool balance(const std::vector<Position>& keys) {
  const Placement placement(equal_backends(100, RingConfig{}.virtual_nodes));
  std::vector<std::size_t> held(100);
  for (const Position key : keys) ++held[placement.owner(key)];
  const double busiest = percent_of_keys(std::ranges::max(held));
  fmt::print("100 equal backends, defaults, {} keys: the busiest holds {:.3f} times the mean\n", key_count,
             busiest);
  return busiest <= 1.09;
}

// The experiment of OpenStack Swift's "Building a Consistent Hashing Ring".
bool movement(const std::vector<Position>& keys) {
  const Placement before(equal_backends(100, 1000));
  const Placement after(equal_backends(101, 1000));
  std::size_t moved = 0;
  std::size_t strayed = 0;
  std::size_t moved_by_modulo = 0;
  for (const Position key : keys) {
    if (before.owner(key) != after.owner(key)) {
      ++moved;
      if (after.owner(key) != 100) ++strayed;
    }
    if (key % 100 != key % 101) ++moved_by_modulo;
  }
  fmt::print(
      "100 nodes of 1000 points, one added: {:.2f}% of keys move, {} of them to an old node; modulo moves "
      "{:.2f}%\n",
      percent_of_keys(moved), strayed, percent_of_keys(moved_by_modulo));
  return strayed == 0 && percent_of_keys(moved) < 1.1;
}

struct Timing {
  double nanoseconds = 1e9;
  std::uint64_t checksum = 0;
};

template <typename Lookup>
void time_lookups(const std::vector<Position>& keys, Timing& best, Lookup lookup) {
  const auto start = std::chrono::steady_clock::now();
  best.checksum = 0;
  for (const Position key : keys) best.checksum = best.checksum * 31 + lookup(key);
  const std::chrono::duration<double, std::nano> took = std::chrono::steady_clock::now() - start;
  best.nanoseconds = std::min(best.nanoseconds, took.count() / static_cast<double>(keys.size()));
}

bool lookups(const std::vector<Position>& keys, std::size_t backends, std::size_t virtual_nodes) {
  const Placement placement(equal_backends(backends, virtual_nodes));
  std::vector<std::pair<Position, NodeId>> sorted;
  for (NodeId node = 0; node < backends; ++node) {
    for (const Position point : points_of(placement.node(node).name, virtual_nodes))
      sorted.emplace_back(point, node);
  }
  std::ranges::sort(sorted, [&](const auto& left, const auto& right) {
    return std::tie(left.first, placement.node(left.second).name) <
           std::tie(right.first, placement.node(right.second).name);
  });
  // Positions lie apart from their nodes, which is the kinder layout for a binary search.
  std::vector<Position> points(sorted.size());
  std::ranges::transform(sorted, points.begin(), &std::pair<Position, NodeId>::first);

  Timing ring;
  Timing search;
  for (int round = 0; round < 3; ++round) {
    time_lookups(keys, ring, [&](Position key) { return placement.owner(key); });
    time_lookups(keys, search, [&](Position key) {
      const auto index = static_cast<std::size_t>(std::ranges::lower_bound(points, key) - points.begin());
      return sorted[index == points.size() ? 0 : index].second;
    });
  }
  const double megabytes = static_cast<double>(placement.ring().memory_bytes()) / 1e6;
  const double speedup = search.nanoseconds / ring.nanoseconds;
  fmt::print(
      "{} backends of {} points: {:.2f} MB; a lookup takes {:.1f} ns, a binary search {:.1f} ns "
      "({:.1f}x){}\n",
      backends, virtual_nodes, megabytes, ring.nanoseconds, search.nanoseconds, speedup,
      ring.checksum == search.checksum ? "" : "; THEY DISAGREE");
  return megabytes <= 27 && speedup >= 3 && ring.checksum == search.checksum;
}

}  // namespace
}  // namespace mcring

int main() try {
  const auto keys = mcring::key_positions();
  const auto met = {mcring::balance(keys), mcring::movement(keys), mcring::lookups(keys, 100, 2048),
                    mcring::lookups(keys, 60'000, 100)};
  return std::ranges::count(met, false) == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
