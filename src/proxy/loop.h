// The event loop of one worker thread, and what its connections share.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "net/asio.h"
#include "net/deadline_sweep.h"
#include "net/flush_list.h"

namespace mcring {

struct Loop {
  // One client counts for at most this much of `load`, so that it never makes a loop busy by itself.
  static constexpr std::size_t max_client_load = 32;

  // Runs until `io` is stopped.
  void run();

  void note_wait(Duration time) {
    usual_wait += (std::min<Duration>(time, std::chrono::milliseconds(2)) - usual_wait) / 16;
  }

  // Other threads only post to it, so its sockets need no locks.
  asio::io_context io{BOOST_ASIO_CONCURRENCY_HINT_UNSAFE_IO};
  FlushList flushes{io};
  DeadlineSweep deadlines{io};
  std::vector<Endpoint> own_endpoints;  // Where this proxy listens.
  std::size_t load = 0;                 // Requests that clients are waiting for.
  Duration usual_wait{};                // From reading a request to reading its reply.
  bool memory_wanted = false;           // A client waits for some. The worker clears this.
};

}  // namespace mcring
