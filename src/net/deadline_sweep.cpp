#include "net/deadline_sweep.h"

#include <algorithm>
#include <boost/asio/bind_allocator.hpp>

#include "base/recycler.h"

namespace mcring {

[[gnu::noinline]] void DeadlineSweep::arm(TimePoint deadline) {
  armed_for_ = deadline;
  timer_.expires_at(deadline);
  timer_.async_wait(asio::bind_allocator(RecyclingAllocator<char>{}, [this](ErrorCode error) {
    if (!error) sweep();
  }));
}

void DeadlineSweep::sweep() {
  // Many scattered deadlines share a sweep, which keeps their cost linear.
  constexpr auto min_interval = std::chrono::milliseconds(5);
  const TimePoint now = Clock::now();
  armed_for_ = now;  // No deadline is earlier, so watch() leaves the timer alone meanwhile.
  List due;
  due.swap(watched_);
  while (!due.empty()) {
    Timed& item = due.front();
    due.pop_front();
    const TimePoint deadline = item.deadline();
    if (deadline != never) watched_.push_back(item);
    if (deadline <= now) item.on_deadline();
  }
  armed_for_ = never;
  TimePoint next = never;
  for (const Timed& item : watched_) next = std::min(next, item.deadline());
  if (next != never) arm(std::max(next, now + min_interval));
}

}  // namespace mcring
