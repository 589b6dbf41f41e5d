#include "routing/load_bound.h"

#include <cmath>
#include <numeric>
#include <random>

#include "routing/sketch.h"
#include "support/catch.h"

namespace mcring::test {
namespace {

using namespace std::chrono_literals;

constexpr double total_reads = 1e6;

// A pool under reads by Zipf's law, with exact figures.
struct Skewed {
  Skewed(std::size_t backends, double exponent, double first_weight = 1)
      : placement(ring_of(backends, first_weight)) {
    board.from = placement.config();
    double sum = 0;
    for (int rank = 1; rank <= keys; ++rank) sum += std::pow(rank, -exponent);
    for (int rank = 1; rank <= keys; ++rank) {
      const double reads = total_reads * std::pow(rank, -exponent) / sum;
      const KeyId id = key_id(rank);
      OwnerHeat& owner = heat.owners[placement.owner(id.position)];
      owner = {id.position, owner.fetches + reads};
      if (rank <= 64) heat.keys[id] = {reads, reads};
    }
  }

  static RingConfig ring_of(std::size_t backends, double first_weight) {
    RingConfig ring{.virtual_nodes = 512};
    for (std::size_t port = 0; port < backends; ++port)
      ring.backends.push_back(
          {std::to_string(port), {.port = static_cast<std::uint16_t>(port)}, port == 0 ? first_weight : 1});
    return ring;
  }

  [[nodiscard]] KeyId key_id(int rank) const {
    const std::string key = "key" + std::to_string(rank);
    return {placement.position(key), key};
  }

  // Returns how many boards that took.
  int settle() {
    int steps = 0;
    for (; steps < 10; ++steps) {
      const std::optional<Overflows> wanted = bound.revise(board, placement, heat);
      if (!wanted) break;
      board.spread = step_towards(board.spread, *wanted, [this] { return ++ids; });
    }
    return steps;
  }

  // Against its weighted share.
  [[nodiscard]] double busiest() const {
    std::vector<double> loads(placement.node_count());
    double weights = 0;
    for (const auto& [node, owner] : heat.owners) loads[node] = owner.fetches;
    for (const auto& [overflow, state, id] : board.spread) {
      const double part = heat.keys.at(overflow.key).fetches * overflow.share / Overflow::whole;
      loads[placement.owner(overflow.key.position)] -= part;
      loads[overflow.host.port] += part;
    }
    for (NodeId node = 0; node < loads.size(); ++node) {
      weights += placement.node(node).weight;
      if (loads[node] > 0) loads[node] /= placement.node(node).weight;
    }
    return std::ranges::max(loads) / (total_reads / weights);
  }

  static constexpr int keys = 20'000;
  Placement placement;
  Board board;
  Heat heat;
  LoadBound bound{1.25};
  std::uint64_t ids = 0;
};

TEST_CASE("two boards bring every backend within its bound") {
  Skewed pool(GENERATE(4U, 8U, 50U), GENERATE(1.1, 1.4, 2.0), GENERATE(0.0, 1.0, 3.0));
  CHECK(pool.settle() <= 2);
  CHECK(pool.busiest() <= 1.2);
}

TEST_CASE("copies go when their key has cooled") {
  Skewed pool(8, 1.3);
  CHECK(pool.busiest() > 2);
  CHECK(pool.settle() == 2);
  pool.heat = Skewed(8, 0).heat;
  CHECK(pool.settle() == 2);
  CHECK(pool.board.spread.empty());
}

TEST_CASE(
    "a key stays listed if only that relieves its owner, or if the owner is just below the least load") {
  Skewed pool(8, 2);
  pool.settle();
  const KeyId hottest = pool.key_id(1);
  double& owners = pool.heat.owners[pool.placement.owner(hottest.position)].fetches;
  SECTION("shared") {
    owners -= std::exchange(pool.heat.keys[hottest].fetches, 1);
  }
  SECTION("slow") {
    pool.bound.worth.least_load = 1.5 * owners;
  }
  CHECK(pool.settle() < 10);
  CHECK(std::ranges::any_of(pool.board.spread,
                            [&](const HotCopy& copy) { return copy.overflow.key == hottest; }));
}

TEST_CASE("nothing is copied within the bound, at low rates, or of keys that are often written") {
  Skewed pool(8, 1.3);
  SECTION("bound") {
    pool.bound.factor = 8;
  }
  SECTION("rates") {
    pool.heat.requests = total_reads;
    pool.heat.scale(300 / total_reads);
  }
  SECTION("unfit") {
    for (const auto& [id, key] : pool.heat.keys) pool.bound.unfit.insert(id);
  }
  SECTION("writes") {
    for (auto& [id, key] : pool.heat.keys) key.writes = key.reads / 9;
  }
  CHECK(pool.settle() == 0);
}

TEST_CASE("the hottest key overflows clockwise, past backends that are silent or down") {
  Skewed pool(8, 2);
  Ring::Walk walk(pool.placement.ring(), pool.key_id(1).position);
  const auto next = [&] { return pool.placement.node(walk.next().value_or(0)).address; };
  next();
  pool.bound.silent = {next()};
  const Address down = next();
  pool.board.marks[down].state = Mark::State::down;
  pool.settle();
  std::vector<Address> hosts;
  for (const auto& [overflow, state, id] : pool.board.spread) {
    CHECK((overflow.host != down && !pool.bound.silent.contains(overflow.host)));
    if (overflow.key == pool.key_id(1)) hosts.push_back(overflow.host);
  }
  REQUIRE(hosts.size() >= 3);
  for (const Address& host : hosts) {
    Address passed = next();
    for (int step = 0; step < 8 && passed != host; ++step) passed = next();
    CHECK(passed == host);
  }
}

TEST_CASE("no copy can go both live and off the board in one step") {
  using State = HotCopy::State;
  const Overflow overflow{{1, 2}, {.port = 1}, 500};
  const auto state_after = [&](State state, bool is_wanted) {
    const Spread next =
        step_towards({{overflow, state, 7}}, is_wanted ? Overflows{overflow} : Overflows{}, [] { return 8; });
    return !next.empty() && next.front().id == 7 ? std::optional(next.front().state) : std::nullopt;
  };
  for (const State state : {State::coming, State::live}) {
    CHECK(state_after(state, true) == State::live);
    CHECK(state_after(state, false) == State::going);
    CHECK(paused({{overflow, state}}, true).at(0).state == State::going);
  }
  CHECK((!state_after(State::going, true) && !state_after(State::going, false)));
  CHECK(paused({{overflow, State::going}}, false).size() == 1);
}

TEST_CASE("a sketch finds hot keys among many, and their rates, from few samples") {
  std::mt19937 random(1);
  Sketch sketch(1);
  std::size_t samples = 0;
  Heat heat;
  for (int window = 0; window < 2; ++window) {
    samples = 0;
    for (int request = 0; request < 500'000; ++request) {
      if (!sketch.is_due()) continue;
      ++samples;
      // In step with a power of two, which a fixed gap would always or never meet.
      const std::string key =
          request % 4 == 0 ? "hot" : (request % 32 == 1 ? "written" : std::to_string(random()));
      sketch.add(key, 0, key == "hot" ? 1 : 0, key == "written" ? Sketch::Use::write : Sketch::Use::fetch);
    }
    heat = sketch.harvest(500ms);
  }
  CHECK(samples < 4000);
  CHECK(heat.keys.size() == 2);
  CHECK(heat.requests == Approx(1e6).epsilon(0.05));
  CHECK(heat.keys[{0, "hot"}].name == "hot");
  CHECK(heat.keys[{0, "hot"}].fetches == Approx(250'000).epsilon(0.1));
  CHECK(heat.owners[1].fetches == Approx(250'000).epsilon(0.1));
  CHECK(heat.keys[{0, "written"}].writes == Approx(31'250).epsilon(0.25));
  CHECK(sketch.harvest(500ms).empty());
}

TEST_CASE("what proxies tell the driver is as it always was, names no key, and adds up") {
  const Placement placement(Skewed::ring_of(1, 1));
  const Heat heat{10,
                  {{5, {77, 9.6}}},
                  {{{77, 123}, {8, 4.2, 1, "secret"}}},
                  {{6, Complaint::Kind::out_of_reach}, {7, Complaint::Kind::useless}}};
  CHECK(encode_heat(heat) == "77:10 77:123:8:4:1 r6 u7 ");
  Heat sum = decode_heat(encode_heat(heat) + "later 1:2:3 1:2:3:4:5:6 9:-1 :: 78:5 77:123:2:2:0 ", placement);
  CHECK((sum.owners.size() == 1 && sum.owners[0].fetches == 15));
  CHECK((sum.keys.size() == 1 && sum.keys[{77, 123}].fetches == 6 && sum.keys[{77, 123}].writes == 1));
  CHECK(sum.complaints == heat.complaints);
}

}  // namespace
}  // namespace mcring::test
