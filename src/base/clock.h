// The clock behind every deadline. Logic takes the time as an argument and never reads it.
#pragma once

#include <chrono>
#include <ctime>

namespace mcring {

// Unlike std::chrono::steady_clock it runs on while the machine is suspended, as other proxies do.
struct Clock {
  using duration = std::chrono::nanoseconds;
  using rep = duration::rep;
  using period = duration::period;
  using time_point = std::chrono::time_point<Clock>;
  static constexpr bool is_steady = true;

  static time_point now() noexcept {
    timespec time{};
    clock_gettime(CLOCK_BOOTTIME, &time);
    return time_point(std::chrono::seconds(time.tv_sec) + duration(time.tv_nsec));
  }
};

using TimePoint = Clock::time_point;
using Duration = Clock::duration;
using WallTime = std::chrono::system_clock::time_point;

inline constexpr TimePoint long_ago{};
inline constexpr TimePoint never = TimePoint::max();

}  // namespace mcring
