// A worker's backends as its clients see them. This is the seam between client logic and sockets.
#pragma once

#include <vector>

#include "base/clock.h"
#include "protocol/pool_reply.h"
#include "proxy/backend_pipeline.h"
#include "proxy/exchange.h"
#include "routing/topology.h"

namespace mcring {

class Backends {
 public:
  [[nodiscard]] virtual const Topology& topology() const = 0;

  // Never completes the exchange within the call. Equal lanes share a connection, which keeps them in order.
  [[nodiscard]] virtual Admission send(NodeId node, unsigned lane, Exchange& exchange, Payload payload,
                                       TimePoint deadline) = 0;

  // What the proxy says of itself in a reply to `stats`.
  [[nodiscard]] virtual std::vector<Stat> own_stats(PoolReply::Topic topic) const = 0;

 protected:
  ~Backends() = default;
};

}  // namespace mcring
