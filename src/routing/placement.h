// A ring with the settings that it was built from. It is immutable, and threads share it.
#pragma once

#include <string_view>

#include "config/config.h"
#include "ring/ring.h"

namespace mcring {

class Placement {
 public:
  explicit Placement(RingConfig config);

  [[nodiscard]] const RingConfig& config() const { return config_; }
  [[nodiscard]] const Ring& ring() const { return ring_; }
  [[nodiscard]] NodeId node_count() const { return static_cast<NodeId>(config_.backends.size()); }
  [[nodiscard]] const BackendConfig& node(NodeId id) const { return config_.backends[id]; }

  [[nodiscard]] Position position(std::string_view key) const { return config_.key_hash(key); }
  [[nodiscard]] NodeId owner(Position position) const { return ring_.owner(position); }

 private:
  RingConfig config_;
  Ring ring_;
};

}  // namespace mcring
