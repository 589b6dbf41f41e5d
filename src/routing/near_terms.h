// What the workers of one pool share of its near cache: the settings, and word of each other's writes.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>

#include "config/config.h"
#include "routing/prefixes.h"

namespace mcring {

// A value is good only if no write of its key was under way or has begun since it was asked for. Keys share
// slots, so a write can cost another key a fetch.
class WriteStamps {
 public:
  using Slot = std::uint32_t;
  static constexpr Slot all_keys = 16'384;

  void begin_write(Slot slot) { slots_[slot] += 1; }
  void end_write(Slot slot) { slots_[slot] += one_ended - 1; }

  // None while a write is under way.
  [[nodiscard]] std::optional<std::uint64_t> stamp(Slot slot) const {
    const std::uint64_t sum = slots_[slot] + slots_[all_keys];
    return sum % one_ended == 0 ? std::optional(sum) : std::nullopt;
  }

 private:
  // The low half of a slot counts the writes under way, and the high half those that have ended.
  static constexpr std::uint64_t one_ended = std::uint64_t{1} << 32U;

  std::array<std::atomic<std::uint64_t>, all_keys + 1> slots_{};
};

struct NearTerms {
  NearTerms(NearCacheConfig settings, std::size_t workers, std::shared_ptr<WriteStamps> shared)
      : config(std::move(settings)),
        bytes_per_worker(config.max_memory / workers),
        stamps(std::move(shared)) {
    prefixes_.add(config.prefixes, 1);
  }

  [[nodiscard]] bool covers(std::string_view key) const { return prefixes_.pool_of(key) != 0; }

  NearCacheConfig config;
  std::size_t bytes_per_worker;
  std::shared_ptr<WriteStamps> stamps;  // The same from one reload to the next.

 private:
  Prefixes prefixes_;
};

}  // namespace mcring
