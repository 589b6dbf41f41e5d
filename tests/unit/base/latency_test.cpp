#include "base/latency.h"

#include "support/catch.h"

namespace mcring::test {
namespace {

using namespace std::chrono_literals;

TEST_CASE("a time falls in the first bucket whose bound is above it, also across a wrap of the stamp") {
  const TimePoint start(GENERATE(Duration(0), Duration(std::int64_t{1} << 42U) - 10us, Duration(1000h)));
  const auto [taken, bucket] = GENERATE(table<Duration, std::size_t>(
      {{0us, 0}, {60us, 0}, {65us, 1}, {990us, 4}, {1010us, 5}, {1s, 14}, {10min, 15}}));
  Latency latency;
  REQUIRE(Stamp(start));
  latency.observe(Stamp(start), start + taken);
  CHECK(latency.buckets.at(bucket).value() == 1);
  CHECK(std::chrono::abs(Duration(latency.nanoseconds.value()) - taken) < 3us);
}

}  // namespace
}  // namespace mcring::test
