// What a router needs of its thread. This is the seam between the logic of requests and sockets.
#pragma once

#include <vector>

#include "base/clock.h"
#include "protocol/pool_reply.h"
#include "proxy/link.h"
#include "routing/topology.h"

namespace mcring {

class Backends {
 public:
  // The links to a node, one for each lane. They last until keep_only() leaves the node out.
  [[nodiscard]] virtual std::vector<Link*> connect(const Topology::Node& node, Duration timeout) = 0;

  // These are the topologies that requests still use, oldest first.
  virtual void keep_only(const std::vector<const Topology*>& in_use) = 0;

  // Asks for a call of Router::run(), at the end of this turn.
  virtual void wake_router() = 0;

  // Has every client try again to dispatch.
  virtual void wake_clients() = 0;

  // What the proxy says of itself in a reply to `stats`.
  [[nodiscard]] virtual std::vector<Stat> own_stats(PoolReply::Topic topic) const = 0;

 protected:
  ~Backends() = default;
};

}  // namespace mcring
