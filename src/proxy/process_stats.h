// What the proxy knows of its own process. Shared by all threads; written per connection, never per request.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/address.h"
#include "base/clock.h"
#include "protocol/pool_reply.h"

namespace mcring {

struct ProcessStats {
  std::size_t threads = 0;
  std::atomic<std::uint64_t> max_connections = 0;
  Address listen;
  TimePoint started = Clock::now();
  std::atomic<std::uint64_t> open_connections = 0;
  std::atomic<std::uint64_t> total_connections = 0;
  std::atomic<std::uint64_t> refused_connections = 0;

  std::atomic<TimePoint> memory_wanted_at = long_ago;  // When a client last had to wait for some.

  [[nodiscard]] std::chrono::seconds uptime() const {
    return std::chrono::duration_cast<std::chrono::seconds>(Clock::now() - started);
  }

  // Under memcached's names.
  [[nodiscard]] std::vector<Stat> report(PoolReply::Topic topic) const;
};

}  // namespace mcring
