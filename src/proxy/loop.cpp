#include "proxy/loop.h"

#include <boost/asio/executor_work_guard.hpp>
#include <chrono>
#include <thread>

#include "base/recycler.h"
#include "net/runner.h"

namespace mcring {
namespace {

constexpr auto tidying_interval = std::chrono::seconds(2);
constexpr std::size_t busy_load = 256;
constexpr auto gathering_time = std::chrono::microseconds(20);  // The kernel's timer slack adds up to 50.

}  // namespace

// Waking for every packet costs more than the requests in it. So a busy loop that runs out of work
// lets some gather, as a network card does. With this many requests waiting, the pause is small
// beside the time that each takes anyway.
void Loop::run() {
  const auto keep_running = asio::make_work_guard(io);
  Runner tidying(flushes, deadlines, [] {
    Recycler::local().tidy();
    return Clock::now() + tidying_interval;
  });
  tidying.wake();
  while (io.run_one() > 0) {
    if (load < busy_load) continue;
    io.poll();
    if (load >= busy_load) std::this_thread::sleep_for(gathering_time);
  }
}

}  // namespace mcring
