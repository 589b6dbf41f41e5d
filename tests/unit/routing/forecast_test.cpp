#include "routing/forecast.h"

#include <map>
#include <random>
#include <set>
#include <utility>

#include "ring/points.h"
#include "support/catch.h"

namespace mcring::test {
namespace {

Placement random_placement(std::minstd_rand& random) {
  RingConfig ring{.virtual_nodes = 1 + random() % 400};
  for (std::uint16_t port = 1; port <= 8; ++port) {
    if (port == 1 || random() % 2 == 0)
      ring.backends.push_back({std::to_string(port), {.port = port}, static_cast<double>(1 + random() % 3)});
  }
  return Placement(ring);
}

TEST_CASE("a forecast is exactly what looking up every stretch between two points gives") {
  std::minstd_rand random(GENERATE(range(1U, 30U)));
  const Placement before = random_placement(random);
  const Placement after = random_placement(random);
  std::set<Position> ends{UINT32_MAX};
  for (const RingConfig* const ring : {&before.config(), &after.config()}) {
    for (const BackendConfig& backend : ring->backends) {
      for (const Position point : points_of(backend.name, point_count(backend.weight, ring->virtual_nodes)))
        ends.insert(point);
    }
  }
  using Moves = std::map<std::pair<std::string, std::string>, double>;
  Moves expected;
  double moved = 0;
  double previous = -1;
  for (const Position end : ends) {
    const std::pair owners(before.node(before.owner(end)).name, after.node(after.owner(end)).name);
    const double fraction = (end - std::exchange(previous, end)) / 0x1p32;
    if (owners.first == owners.second) continue;
    expected[owners] += fraction;
    moved += fraction;
  }

  const Forecast change = forecast(before, after);
  Moves found;
  for (const Forecast::Move& move : change.moves)
    found[{change.servers[move.from].name, change.servers[move.to].name}] = move.fraction;
  CHECK(found == expected);
  CHECK(change.moved == moved);
}

}  // namespace
}  // namespace mcring::test
