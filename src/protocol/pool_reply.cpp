#include "protocol/pool_reply.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/text.h"
#include "protocol/text_replies.h"

namespace mcring {
namespace {

enum class Merge : std::uint8_t { sum, largest, smallest, first };

PoolReply::Topic topic_of(std::string_view request_line) {
  if (request_line == "stats\r\n") return PoolReply::Topic::general;
  if (request_line == "stats settings\r\n") return PoolReply::Topic::settings;
  return request_line == "stats reset\r\n" || request_line.starts_with("flush_all")
             ? PoolReply::Topic::outcome
             : PoolReply::Topic::details;
}

Merge merge_rule(PoolReply::Topic topic, std::string_view name) {
  if (topic == PoolReply::Topic::settings) {
    if (name == "maxbytes") return Merge::sum;
    return name == "item_size_max" ? Merge::smallest : Merge::first;
  }
  // Ages, sizes of one thing and yes-or-no fields; the rest are counts.
  constexpr std::array<std::string_view, 11> not_counts{"age",
                                                        "age_hot",
                                                        "age_warm",
                                                        "evicted_time",
                                                        "pointer_size",
                                                        "chunk_size",
                                                        "chunks_per_page",
                                                        "hash_power_level",
                                                        "hash_is_expanding",
                                                        "slab_reassign_running",
                                                        "lru_crawler_running"};
  const std::string_view field = name.substr(name.rfind(':') + 1);
  return std::ranges::contains(not_counts, field) ? Merge::largest : Merge::sum;
}

}  // namespace

bool PoolReply::can_merge(std::string_view group) {
  constexpr std::array<std::string_view, 5> groups{"settings", "items", "slabs", "sizes", "reset"};
  return std::ranges::contains(groups, group);
}

PoolReply::PoolReply(std::string_view request_line) : topic_(topic_of(request_line)) {}

void PoolReply::add(std::string_view reply) {
  if (topic_ == Topic::outcome) {
    if (!outcome_.contains("ERROR") && !reply.empty()) outcome_ = reply;
    return;
  }
  while (reply.starts_with("STAT ")) {
    std::string_view line = reply.substr(0, reply.find(crlf));
    reply.remove_prefix(std::min(reply.size(), line.size() + crlf.size()));
    take_word(line);
    const std::string_view name = take_word(line);
    skip_spaces(line);
    merge(name, line);
  }
}

void PoolReply::merge(std::string_view name, std::string_view value) {
  std::string& merged = entry(name).value;
  if (merged.empty()) {
    merged = value;
    return;
  }
  const auto left = parse_number<std::uint64_t>(merged);
  const auto right = parse_number<std::uint64_t>(value);
  if (!left || !right) return;
  switch (merge_rule(topic_, name)) {
    case Merge::sum: merged = std::to_string(*left + *right); break;
    case Merge::largest: merged = std::to_string(std::max(*left, *right)); break;
    case Merge::smallest: merged = std::to_string(std::min(*left, *right)); break;
    case Merge::first: break;
  }
}

Stat& PoolReply::entry(std::string_view name) {
  const auto [place, added] = index_.try_emplace(std::string(name), stats_.size());
  if (added) stats_.push_back({place->first, {}});
  return stats_[place->second];
}

std::string PoolReply::finish(const std::vector<Stat>& own) {
  if (topic_ == Topic::outcome) return outcome_;
  for (const Stat& stat : own) entry(stat.name).value = stat.value;
  if (index_.contains("active_slabs")) {
    // Backends share slab classes, so their counts do not add up.
    const auto is_class = [](const Stat& stat) { return stat.name.ends_with(":chunk_size"); };
    entry("active_slabs").value = std::to_string(std::ranges::count_if(stats_, is_class));
  }
  std::string reply;
  for (const Stat& stat : stats_)
    reply.append("STAT ").append(stat.name).append(" ").append(stat.value).append(crlf);
  return reply.append(end_of_values);
}

}  // namespace mcring
