#include "proxy/loop.h"

#include <boost/asio/executor_work_guard.hpp>
#include <chrono>
#include <thread>

#include "base/recycler.h"
#include "net/runner.h"

namespace mcring {
namespace {

constexpr auto tidying_interval = std::chrono::seconds(2);
constexpr std::size_t busy_load = 128;
constexpr Duration longest_pause = std::chrono::microseconds(200);
constexpr int waits_per_pause = 4;
constexpr Duration timer_slack = std::chrono::microseconds(50);  // What the kernel adds to a sleep.

}  // namespace

// Waking for every packet costs more than the requests in it. So a busy loop that runs out of work lets some
// gather, as a network card does, for a time that is small beside what each request takes anyway.
void Loop::run() {
  const auto keep_running = asio::make_work_guard(io);
  Runner tidying(flushes, deadlines, [] {
    Recycler::local().tidy();
    return Clock::now() + tidying_interval;
  });
  tidying.wake();
  while (io.run_one() > 0) {
    const Duration pause = std::min(usual_wait / waits_per_pause, longest_pause);
    if (load < busy_load || pause <= timer_slack) continue;
    io.poll();
    if (load >= busy_load) std::this_thread::sleep_for(pause - timer_slack);
  }
}

}  // namespace mcring
