#include "ring/ring.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <random>

#include "ring/points.h"
#include "routing/placement.h"
#include "support/catch.h"

namespace mcring::test {
namespace {

RingConfig pool_of(std::size_t count, std::size_t virtual_nodes, const std::string& prefix = "node-") {
  RingConfig pool{.virtual_nodes = virtual_nodes};
  for (std::size_t index = 0; index < count; ++index)
    pool.backends.push_back({prefix + std::to_string(index), {}});
  return pool;
}

const std::string& owner_name(const Placement& placement, Position position) {
  return placement.node(placement.owner(position)).name;
}

// The definition of the ring, with no packing.
std::map<Position, std::string> plain_ring(const RingConfig& pool) {
  std::map<Position, std::string> ring;
  for (const BackendConfig& backend : pool.backends) {
    for (const Position point : points_of(backend.name, point_count(backend.weight, pool.virtual_nodes))) {
      std::string& name = ring.try_emplace(point, backend.name).first->second;
      name = std::min(name, backend.name);
    }
  }
  return ring;
}

TEST_CASE("a position belongs to the next point clockwise, and the lowest name wins a tie") {
  // The last has 300,000 points, of which about ten pairs coincide.
  const auto [nodes, points] =
      GENERATE(table<std::size_t, std::size_t>({{1, 1}, {2, 1}, {3, 50}, {257, 2}, {300, 1000}}));
  RingConfig pool = pool_of(nodes, points);
  std::ranges::reverse(pool.backends);
  const Placement placement(pool);
  const auto ring = plain_ring(pool);
  CHECK((nodes < 300 || ring.size() < nodes * points));

  std::size_t wrong = 0;
  const auto probe = [&](Position position) {
    const auto next = ring.lower_bound(position);
    if (owner_name(placement, position) != (next == ring.end() ? ring.begin() : next)->second) ++wrong;
  };
  for (const auto& entry : ring) {
    for (const Position position : {entry.first - 1, entry.first, entry.first + 1}) probe(position);
  }
  probe(0);
  probe(~Position{0});
  CHECK(wrong == 0);
}

TEST_CASE("a walk meets the owners that a position would have as each is taken away") {
  const std::size_t count = GENERATE(1U, 5U, 20U);
  RingConfig pool = pool_of(count, 8);
  pool.backends.push_back({"no points", {}, 0});
  const Placement whole(pool);
  for (const Position position : {0U, 1U << 31U, ~0U}) {
    RingConfig rest = pool;
    Ring::Walk walk(whole.ring(), position);
    for (std::size_t step = 0; step < std::min(count, Ring::Walk::usual_nodes); ++step) {
      const std::string name = whole.node(walk.next().value()).name;
      CHECK(name == owner_name(Placement(rest), position));
      std::erase_if(rest.backends, [&](const BackendConfig& backend) { return backend.name == name; });
    }
    CHECK_FALSE(walk.next());
  }
}

TEST_CASE("a change moves nothing between untouched backends, whatever the order of the list") {
  std::mt19937 random(GENERATE(range(1U, 21U)));
  RingConfig before = pool_of(2 + random() % 20, 64);
  for (BackendConfig& backend : before.backends) backend.weight = static_cast<double>(1 + random() % 16) / 4;
  RingConfig after = before;
  switch (random() % 3) {
    case 0: after.backends.push_back({"node-new", {}, 1.5}); break;
    case 1: after.backends.erase(after.backends.begin()); break;
    default: after.backends.front().weight += 1;
  }
  const std::string changed = after.backends.size() > before.backends.size() ? "node-new" : "node-0";
  std::ranges::shuffle(after.backends, random);

  const Placement old_ring(before);
  const Placement new_ring(after);
  std::size_t moved = 0;
  std::size_t strayed = 0;
  for (int key = 0; key < 20'000; ++key) {
    const auto position = static_cast<Position>(random());
    const std::string& from = owner_name(old_ring, position);
    const std::string& to = owner_name(new_ring, position);
    if (from != to) ++(from == changed || to == changed ? moved : strayed);
  }
  CHECK(moved > 0);
  CHECK(strayed == 0);
}

TEST_CASE("shares follow weights, add up to one, and match where keys go") {
  const RingConfig pool{.backends = {{"a", {}, 0.5}, {"b", {}, 0}, {"c", {}, 1}, {"d", {}, 100}}};
  const Placement placement(pool);
  const std::vector<double> shares = placement.ring().shares();
  CHECK(std::abs(std::accumulate(shares.begin(), shares.end(), 0.0) - 1) < 1e-12);
  std::vector<double> sampled(4);
  for (std::uint32_t step = 0; step < 1U << 20U; ++step)
    sampled[placement.owner(step << 12U)] += 1.0 / (1U << 20U);
  for (NodeId node = 0; node < 4; ++node) {
    const double intended = pool.backends[node].weight / 101.5;
    CHECK(std::abs(shares[node] - intended) <= intended / 10);
    CHECK(std::abs(shares[node] - sampled[node]) < 1e-4);
  }
}

TEST_CASE("by default the busiest of 100 equal backends holds at most 1.09 times the mean") {
  const std::string prefix = GENERATE("node-", "10.0.0.", "memcached-", "");
  const Placement placement(pool_of(100, RingConfig{}.virtual_nodes, prefix));
  CHECK(std::ranges::max(placement.ring().shares()) <= 0.0109);
}

TEST_CASE("60,000 backends of 100 points take at most 27 MB") {
  CHECK(Placement(pool_of(60'000, 100)).ring().memory_bytes() <= 27'000'000);
}

TEST_CASE("any weight above zero has a point") {
  CHECK(point_count(0, 2048) == 0);
  CHECK(point_count(1e-9, 2048) == 1);
  CHECK(point_count(0.5, 2048) == 1024);
  CHECK(point_count(0.5, 3) == 2);
  CHECK(point_count(1024, 2048) == 2'097'152);
}

TEST_CASE("only the tagged part of a key is hashed") {
  const KeyHash plain;
  const KeyHash tagged{.tag = HashTag{'{', '}'}};
  CHECK(tagged("user{42}:name{7}") == plain("42"));
  CHECK(tagged("}{{42}}") == plain("{42"));
  for (const char* key : {"user", "user{}{42}", "user{42", "user}42{"}) CHECK(tagged(key) == plain(key));
  CHECK(KeyHash{.tag = HashTag{':', ':'}}("a:42:b") == plain("42"));
}

}  // namespace
}  // namespace mcring::test
