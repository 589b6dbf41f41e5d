// A histogram of how long requests took. One thread adds to it, and any thread reads it.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "base/clock.h"
#include "base/counter.h"

namespace mcring {

// A time in four bytes, which is all that an exchange has room for. It wraps after 73 minutes.
class Stamp {
 public:
  Stamp() = default;
  explicit Stamp(TimePoint time) : ticks_(ticks_at(time) | 1U) {}

  explicit operator bool() const { return ticks_ != 0; }

  [[nodiscard]] std::uint64_t nanoseconds_until(TimePoint now) const {
    return std::uint64_t{(ticks_at(now) | 1U) - ticks_} << tick_bits;
  }

 private:
  static constexpr unsigned tick_bits = 10;

  static std::uint32_t ticks_at(TimePoint time) {
    return static_cast<std::uint32_t>(time.time_since_epoch().count() >> tick_bits);
  }

  std::uint32_t ticks_ = 0;
};

struct Latency {
  // Each bucket reaches twice as far as the one before, and the last has no bound.
  static constexpr std::uint64_t first_bound_nanoseconds = 62'500;
  static constexpr std::size_t bucket_count = 16;

  [[nodiscard]] static double bound_in_seconds(std::size_t bucket) {
    return static_cast<double>(first_bound_nanoseconds << bucket) / 1e9;
  }

  void observe(Stamp start, TimePoint now) {
    const std::uint64_t taken = start.nanoseconds_until(now);
    const auto bucket = static_cast<std::size_t>(std::bit_width(taken / first_bound_nanoseconds));
    buckets[std::min(bucket, bucket_count - 1)].add(1);
    nanoseconds.add(taken);
  }

  std::array<Counter, bucket_count> buckets;
  Counter nanoseconds;
};

}  // namespace mcring
