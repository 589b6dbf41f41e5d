// Whether this is the pool's only proxy. Every poll raises a counter on each backend that it reads, so
// counters that rise by one a poll show that nobody else holds a licence.
#pragma once

#include <map>

#include "board/survey.h"

namespace mcring {

class Solitude {
 public:
  explicit Solitude(Duration grace) : grace_(grace) {}

  // Takes every survey. `record` is the board that it was made under, if there was one.
  void observe(const Survey& survey, const Record* record);

  // For a grace, or since the pool began, no other proxy has shown itself, and now no licensor is silent.
  [[nodiscard]] bool is_likely() const { return !is_deaf_ && now_ >= no_company_from_; }
  // Nor has any licensor fallen silent in that time, which a proxy that had just started could have used.
  [[nodiscard]] bool is_certain() const { return is_likely() && now_ >= no_silence_from_; }
  [[nodiscard]] TimePoint next_chance(TimePoint after) const;

 private:
  struct Trail {
    std::optional<std::uint64_t> polls;
    bool refused = false;
  };

  [[nodiscard]] bool shows_company(const Sighting& sighting, const Record* record) const;

  Duration grace_;
  std::map<Address, Trail> trails_;  // Of the survey before.
  TimePoint now_ = long_ago;
  TimePoint no_company_from_ = long_ago;
  TimePoint no_silence_from_ = long_ago;
  bool is_deaf_ = true;
};

}  // namespace mcring
