// Chooses a pool by the longest prefix that a key has.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace mcring {

class Prefixes {
 public:
  void add(const std::vector<std::string>& prefixes, std::size_t pool) {
    for (const std::string& prefix : prefixes) rules_.push_back({prefix, static_cast<std::uint8_t>(pool)});
    std::ranges::sort(rules_, std::greater(), [](const Rule& rule) { return rule.prefix.size(); });
  }

  // 0 if it has none. `key` is not empty.
  [[nodiscard]] std::uint8_t pool_of(std::string_view key) const {
    for (const Rule& rule : rules_) {
      if (rule.prefix.front() == key.front() && key.starts_with(rule.prefix)) return rule.pool;
    }
    return 0;
  }

 private:
  struct Rule {
    std::string prefix;
    std::uint8_t pool;
  };

  std::vector<Rule> rules_;
};

}  // namespace mcring
