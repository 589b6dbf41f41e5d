#include "routing/placement.h"

#include <random>
#include <set>

#include "board/gains.h"
#include "support/catch.h"

namespace mcring::test {
namespace {

RingConfig random_ring(std::mt19937& random) {
  RingConfig ring{.key_hash = {random() % 8 == 0 ? HashKind::xxh3 : HashKind::murmur3},
                  .virtual_nodes = random() % 8 == 0 ? 9U : 8U};
  for (std::uint16_t number = 0; number < 3; ++number) {
    const auto port = static_cast<std::uint16_t>(random() % 8 == 0 ? number + 10 : number);
    const double weight = number == 0 ? 1 : static_cast<double>(random() % 3);
    if (number == 0 || random() % 4 != 0)
      ring.backends.push_back({std::to_string(number), {.port = port}, weight});
  }
  return ring;
}

TEST_CASE("every backend that gains a key is said to") {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    const Placement from(random_ring(random));
    const Placement to(random_ring(random));
    std::set<Address> said;
    for (const BackendConfig& backend : gaining_backends(from.config(), to.config()))
      said.insert(backend.address);
    for (int number = 0; number < 100; ++number) {
      const std::string key = std::to_string(number);
      const Address& owner = to.node(to.owner(to.position(key))).address;
      REQUIRE((said.contains(owner) || owner == from.node(from.owner(from.position(key))).address));
    }
  }
}

TEST_CASE("when a backend joins, no other gains") {
  const RingConfig from{{{"a", {.port = 1}}, {"b", {.port = 2}}}};
  RingConfig to = from;
  to.backends.push_back({"c", {.port = 3}});
  CHECK(gaining_backends(from, to) == std::vector{to.backends.back()});
}

}  // namespace
}  // namespace mcring::test
