// A count that one thread changes and any thread reads. Raising it costs what a plain integer does.
#pragma once

#include <atomic>
#include <cstdint>

namespace mcring {

class Counter {
 public:
  Counter() = default;
  Counter(const Counter& other) : count_(other.value()) {}
  Counter& operator=(const Counter&) = delete;
  ~Counter() = default;

  void add(std::uint64_t amount) { count_.store(value() + amount, std::memory_order_relaxed); }
  void subtract(std::uint64_t amount) { count_.store(value() - amount, std::memory_order_relaxed); }
  [[nodiscard]] std::uint64_t value() const { return count_.load(std::memory_order_relaxed); }

 private:
  std::atomic<std::uint64_t> count_ = 0;
};

}  // namespace mcring
