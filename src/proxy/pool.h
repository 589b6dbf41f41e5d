// One worker's connections to the backends of the current topology.
#pragma once

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <cstddef>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "proxy/backend_connection.h"
#include "proxy/backends.h"
#include "proxy/loop.h"
#include "proxy/process_stats.h"

namespace mcring {

class Pool final : public Backends {
 public:
  Pool(Loop& loop, const ProcessStats& stats, std::size_t lanes)
      : loop_(loop), stats_(stats), lanes_(lanes) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  // Connections to addresses that stay are kept, and the others finish their work first.
  void install(std::shared_ptr<const Topology> topology);

  [[nodiscard]] std::size_t lanes() const { return lanes_; }
  [[nodiscard]] const Topology& topology() const override { return *topology_; }

  [[nodiscard]] Admission send(NodeId node, unsigned lane, Exchange& exchange, Payload payload,
                               TimePoint deadline) override {
    return routes_[node * lanes_ + lane]->enqueue(exchange, payload, deadline);
  }

  [[nodiscard]] std::vector<Stat> own_stats(PoolReply::Topic topic) const override {
    return stats_.report(topic);
  }

 private:
  using Connections = std::vector<boost::intrusive_ptr<BackendConnection>>;  // One per lane.

  Loop& loop_;
  const ProcessStats& stats_;
  std::size_t lanes_;
  std::shared_ptr<const Topology> topology_;
  std::unordered_map<std::string, Connections> by_address_;
  std::vector<BackendConnection*> routes_;  // By node, then lane.
};

}  // namespace mcring
