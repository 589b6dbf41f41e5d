// How much memory the requests and replies of all threads take, against the limit. It changes only when a
// thread goes to the heap, so reading it costs a request next to nothing.
//
// The brakes come on in turn, and those on large requests first, so that small ones go on being served.
#pragma once

#include <atomic>
#include <cstddef>

#include "base/units.h"

namespace mcring {

class Memory {
 public:
  static constexpr std::size_t default_limit = 256 * mib;
  static constexpr std::size_t values_in_limit = 8;  // Of the largest size, at least.

  static void set_limit(std::size_t bytes) { limit_bytes.store(bytes, relaxed); }
  static void add(std::size_t bytes) { used_bytes.fetch_add(bytes, relaxed); }
  static void remove(std::size_t bytes) { used_bytes.fetch_sub(bytes, relaxed); }

  [[nodiscard]] static std::size_t limit() { return limit_bytes.load(relaxed); }
  [[nodiscard]] static std::size_t used() { return used_bytes.load(relaxed); }

  // Clients are read in small pieces.
  [[nodiscard]] static bool is_half_used() { return used() >= limit() / 2; }
  // Whether a request that needs this much may be received now.
  [[nodiscard]] static bool admits(std::size_t bytes) {
    return used() <= limit() / 4 || used() + 4 * bytes <= limit() / 4 * 3;
  }
  // Each client may have little under way.
  [[nodiscard]] static bool is_tight() { return used() >= limit() / 4 * 3; }
  // Values from backends are dropped.
  [[nodiscard]] static bool is_full() { return used() >= limit(); }

 private:
  static constexpr std::memory_order relaxed = std::memory_order_relaxed;

  static inline std::atomic<std::size_t> limit_bytes = default_limit;
  static inline std::atomic<std::size_t> used_bytes = 0;
};

}  // namespace mcring
