// Every operation that clients have made, and the judge of their replies.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "world.h"

namespace mcring::sim {

struct Operation {
  enum class Effect : std::uint8_t { none, stores, erases };
  static constexpr std::uint64_t unended = std::numeric_limits<std::uint64_t>::max();

  std::uint64_t id;  // Also the value that it stores, and the moment that it began.
  std::string key;   // Empty for flush_all.
  unsigned client;
  Effect effect;                  // That it may have.
  std::uint64_t ended = unended;  // One that failed never ends, as it may take effect at any time.
};

class History {
 public:
  // With `exact`, the pool must act as one memcached. Otherwise it may miss and fail, but never be stale.
  History(World& world, bool exact) : world_(world), exact_(exact) {}

  [[nodiscard]] Operation& begin(const std::string& key, unsigned client, Operation::Effect effect);
  void succeed(Operation& operation, bool took_effect);
  void fail(const Operation& operation);

  // What an operation found, before it ends.
  void saw_value(const Operation& operation, std::uint64_t value);
  void saw_presence(const Operation& operation, bool present);
  void saw_count(const Operation& operation, std::optional<std::uint64_t> count);

  // A copy has arrived late or without its lock, which is a stated limit.
  void excuse(std::uint64_t value) { excused_.insert(value); }

  [[nodiscard]] std::uint64_t values_checked() const { return values_checked_; }
  [[nodiscard]] std::uint64_t values_excused() const { return values_excused_; }

 private:
  [[nodiscard]] const Operation* replacement(const Operation& write, const Operation& reader);

  World& world_;
  bool exact_;
  std::uint64_t clock_ = 0;
  std::map<std::uint64_t, Operation> operations_;
  std::map<std::string, std::vector<const Operation*>> writes_;  // By key.
  std::map<std::string, std::map<std::uint64_t, const Operation*>> counts_;
  std::set<std::uint64_t> excused_;
  std::uint64_t values_checked_ = 0;
  std::uint64_t values_excused_ = 0;
};

}  // namespace mcring::sim
