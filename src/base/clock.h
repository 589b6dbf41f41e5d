// The clock behind every deadline. Logic takes the time as an argument and never reads it.
#pragma once

#include <chrono>

namespace mcring {

using Clock = std::chrono::steady_clock;
using TimePoint = Clock::time_point;
using Duration = Clock::duration;

inline constexpr TimePoint never = TimePoint::max();

}  // namespace mcring
