// What DNS last said of each name that a file needs, and when to ask again. It has no socket or clock.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "base/clock.h"
#include "config/config.h"
#include "discovery/question.h"

namespace mcring {

class NameBook {
 public:
  struct Entry {
    std::vector<Address> records;  // The last that there were, in order. A failure leaves them.
    std::string error;             // Of the latest lookup.
    bool is_denied = false;        // Likewise.
    bool is_listed = false;        // The file names it. Otherwise it is the target of an SRV record.
    bool is_new = true;            // No lookup has ended yet.
    TimePoint due = long_ago;      // Never, while it is being looked up.
  };

  // Keeps what it knows of the names that stay. All are due, so lookups under way must be dropped.
  void follow(const PoolConfig& file, Duration refresh, TimePoint now);

  // A name to look up now. Its finding must be noted.
  [[nodiscard]] std::optional<Question> take_due(TimePoint now);
  [[nodiscard]] TimePoint next_due() const { return schedule_.empty() ? never : schedule_.begin()->first; }

  // Returns whether the pool may have changed.
  bool note(const Question& question, Finding finding, TimePoint now);

  [[nodiscard]] const std::map<Question, Entry>& entries() const { return entries_; }
  [[nodiscard]] bool has_new_names() const { return new_names_ > 0; }
  [[nodiscard]] std::uint64_t lookups() const { return lookups_; }
  [[nodiscard]] std::uint64_t failures() const { return failures_; }

 private:
  void revise_names();
  void schedule(const Question& question, Entry& entry, TimePoint due);
  [[nodiscard]] Duration rest_after(const Entry& entry, const Finding& finding) const;

  std::set<Question> listed_;
  Duration refresh_{};
  std::map<Question, Entry> entries_;
  std::set<std::pair<TimePoint, Question>> schedule_;
  std::size_t new_names_ = 0;
  std::uint64_t lookups_ = 0;
  std::uint64_t failures_ = 0;
};

[[nodiscard]] Question question_of(const ServiceConfig& service);

// For the host name that an SRV record points to.
[[nodiscard]] Question question_of_target(const Address& target);

}  // namespace mcring
