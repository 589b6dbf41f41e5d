#include "history.h"

#include <fmt/core.h>

#include <ranges>

namespace mcring::sim {
namespace {

using Effect = Operation::Effect;

bool precedes(const Operation& first, const Operation& second) {
  if (first.ended == Operation::unended) return false;
  return first.ended < second.id || (first.client == second.client && first.id < second.id);
}

bool may_precede(const Operation& first, const Operation& second) {
  return first.client != second.client || first.id < second.id;
}

}  // namespace

Operation& History::begin(const std::string& key, unsigned client, Effect effect) {
  const std::uint64_t id = ++clock_;
  Operation& operation = operations_[id] = {id, key, client, effect};
  if (effect != Effect::none) writes_[key].push_back(&operation);
  return operation;
}

void History::succeed(Operation& operation, bool took_effect) {
  operation.ended = ++clock_;
  if (!took_effect) operation.effect = Effect::none;
}

void History::fail(const Operation& operation) {
  if (exact_) world_.fail(fmt::format("error: operation {} on {} failed", operation.id, operation.key));
}

// An acknowledged write that came between the two.
const Operation* History::replacement(const Operation& write, const Operation& reader) {
  for (const std::string& key : {reader.key, std::string()}) {
    const std::vector<const Operation*>& writes = writes_[key];
    for (auto other = writes.rbegin(); other != writes.rend() && (*other)->id > write.id; ++other) {
      if ((*other)->effect != Effect::none && precedes(write, **other) && precedes(**other, reader))
        return *other;
    }
  }
  return nullptr;
}

void History::saw_value(const Operation& operation, std::uint64_t value) {
  ++values_checked_;
  const auto found = operations_.find(value);
  const auto fault = [&](const std::string& why) {
    world_.fail(
        fmt::format("stale: operation {} found {} = {}, {}", operation.id, operation.key, value, why));
  };
  if (found == operations_.end()) return fault("a leftover");
  const Operation& write = found->second;
  if (write.key != operation.key || write.effect != Effect::stores || !may_precede(write, operation)) {
    return fault("which was not stored there before");
  }
  const Operation* const later = replacement(write, operation);
  if (later == nullptr) return;
  if (!excused_.contains(value)) return fault(fmt::format("which operation {} had replaced", later->id));
  ++values_excused_;
}

void History::saw_presence(const Operation& operation, bool present) {
  if (!exact_) return;
  const auto explains = [&](const Operation* write) {
    return write != &operation && write->effect == (present ? Effect::stores : Effect::erases) &&
           may_precede(*write, operation) && replacement(*write, operation) == nullptr;
  };
  const Operation empty_cache{.effect = Effect::erases, .ended = 0};
  const std::vector<const Operation*>& writes = writes_[operation.key];
  if (std::ranges::any_of(writes | std::views::reverse, explains) || explains(&empty_cache)) return;
  world_.fail(fmt::format("inexact: operation {} found {} {}", operation.id, operation.key,
                          present ? "present" : "absent"));
}

// Counters start at 0. Each increment must give a new count, above all that were known when it began.
void History::saw_count(const Operation& operation, std::optional<std::uint64_t> count) {
  if (!exact_) return;
  std::map<std::uint64_t, const Operation*>& counts = counts_[operation.key];
  const auto is_earlier = [&](const auto& entry) { return precedes(*entry.second, operation); };
  if (!count || counts.contains(*count) ||
      std::any_of(counts.upper_bound(*count), counts.end(), is_earlier)) {
    return world_.fail(
        fmt::format("inexact: operation {} shows a lost increment of {}", operation.id, operation.key));
  }
  counts[*count] = &operation;
}

}  // namespace mcring::sim
