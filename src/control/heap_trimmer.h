// Returns freed memory to the system, on the control thread. Left to itself, glibc keeps most of a burst.
#pragma once

#include <malloc.h>

#include "net/asio.h"

namespace mcring {

class HeapTrimmer {
 public:
  explicit HeapTrimmer(asio::io_context& io) : timer_(io) {
    // With a heap for each thread, each would keep its own peak. Steady requests never go to the heap.
    mallopt(M_ARENA_MAX, 1);
    wait();
  }

 private:
  void wait() {
    timer_.expires_after(std::chrono::seconds(2));
    timer_.async_wait([this](ErrorCode cancelled) {
      if (cancelled) return;
      malloc_trim(0);
      wait();
    });
  }

  Timer timer_;
};

}  // namespace mcring
