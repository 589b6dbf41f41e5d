// A pool and its ring at one moment. The control thread builds it; it is then immutable and shared.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "config/config.h"
#include "ring/ring.h"
#include "routing/health.h"

namespace mcring {

class Topology {
 public:
  // A backend whose address is also in `previous` keeps its health.
  explicit Topology(PoolConfig config, const Topology* previous = nullptr);

  [[nodiscard]] const PoolConfig& config() const { return config_; }
  [[nodiscard]] const Ring& ring() const { return ring_; }
  [[nodiscard]] NodeId node_count() const { return static_cast<NodeId>(config_.backends.size()); }
  [[nodiscard]] const BackendConfig& node(NodeId id) const { return config_.backends[id]; }
  [[nodiscard]] const std::shared_ptr<Health>& health(NodeId id) const { return health_[id]; }

  [[nodiscard]] Position position(std::string_view key) const { return config_.key_hash(key); }
  [[nodiscard]] NodeId owner(Position position) const { return ring_.owner(position); }

 private:
  PoolConfig config_;
  Ring ring_;
  std::vector<std::shared_ptr<Health>> health_;
};

}  // namespace mcring
