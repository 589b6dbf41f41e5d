// Folds every backend's reply to `stats`, or every pool's to `flush_all`, into the one that a single
// memcached would give.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace mcring {

struct Stat {
  std::string name;
  std::string value;
};

class PoolReply {
 public:
  enum class Topic : unsigned char { outcome, general, settings, details };

  // Whether this word may follow `stats`.
  [[nodiscard]] static bool can_merge(std::string_view group);

  // `request_line` is the request as it went to the backends.
  explicit PoolReply(std::string_view request_line);

  [[nodiscard]] Topic topic() const { return topic_; }

  // Takes what the client would have been told had this backend been the only one.
  void add(std::string_view reply);

  // `own` describes the proxy's process. It replaces the backends' figures of the same names.
  [[nodiscard]] std::string finish(const std::vector<Stat>& own);

 private:
  void merge(std::string_view name, std::string_view value);
  Stat& entry(std::string_view name);

  Topic topic_;
  std::string outcome_;
  std::vector<Stat> stats_;  // In order of first appearance.
  std::unordered_map<std::string, std::size_t> index_;
};

}  // namespace mcring
