// Tells whether a key comes a second time in one run of a client's requests. It can overlook a few.
#pragma once

#include <array>
#include <utility>

#include "ring/key_hash.h"

namespace mcring {

class RecentKeys {
 public:
  void start_run() { ++run_; }

  [[nodiscard]] bool repeats(Position position) {
    const Position stamp = position + run_;
    return std::exchange(stamps_[position % stamps_.size()], stamp) == stamp;
  }

 private:
  std::array<Position, 1024> stamps_{};
  Position run_ = 0;
};

}  // namespace mcring
