// Returns freed memory to the system, on the control thread. Left to itself, glibc keeps most of a burst.
#pragma once

#include <malloc.h>

#include "base/units.h"
#include "net/asio.h"

namespace mcring {

class HeapTrimmer {
 public:
  explicit HeapTrimmer(asio::io_context& io) : timer_(io) {
    // Trimming leaves the top of a thread's heap alone, and these limits would rise with each large block.
    mallopt(M_TRIM_THRESHOLD, 8 * mib);
    mallopt(M_MMAP_THRESHOLD, 16 * mib);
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
