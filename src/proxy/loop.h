// What the connections of one worker thread share.
#pragma once

#include <vector>

#include "net/asio.h"
#include "net/deadline_sweep.h"
#include "net/flush_list.h"

namespace mcring {

struct Loop {
  // Other threads only post to it, so its sockets need no locks.
  asio::io_context io{BOOST_ASIO_CONCURRENCY_HINT_UNSAFE_IO};
  FlushList flushes{io};
  DeadlineSweep deadlines{io};
  std::vector<Endpoint> own_endpoints;  // Where this proxy listens.
};

}  // namespace mcring
