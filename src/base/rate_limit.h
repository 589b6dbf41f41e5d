// Lets a burst of events through, and after that one for each interval.
#pragma once

#include <algorithm>

#include "base/clock.h"

namespace mcring {

class RateLimit {
 public:
  RateLimit(int burst, Duration interval) : allowance_(burst * interval), interval_(interval) {}

  [[nodiscard]] bool admits(TimePoint now) {
    const TimePoint paid_by = std::max(paid_by_, now) + interval_;
    if (paid_by > now + allowance_) return false;
    paid_by_ = paid_by;
    return true;
  }

 private:
  Duration allowance_;
  Duration interval_;
  TimePoint paid_by_ = long_ago;  // When the events so far would have passed, one at a time.
};

}  // namespace mcring
