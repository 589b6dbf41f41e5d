#include "base/rate_limit.h"

#include "support/catch.h"

namespace mcring::test {
namespace {

using namespace std::chrono_literals;

TEST_CASE("a rate limit admits a burst, then one for each interval, and saves up no more than a burst") {
  RateLimit limit(5, 1s);
  const auto admitted_at = [&](Duration time) {
    int count = 0;
    while (limit.admits(long_ago + time)) ++count;
    return count;
  };
  CHECK(std::array{admitted_at(0s), admitted_at(999ms), admitted_at(2s), admitted_at(1h)} ==
        std::array{5, 0, 2, 5});
}

}  // namespace
}  // namespace mcring::test
