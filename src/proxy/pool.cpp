#include "proxy/pool.h"

#include <algorithm>
#include <utility>

namespace mcring {

Pool::~Pool() {
  for (const auto& [address, connections] : by_address_) {
    for (const auto& connection : connections) connection->disconnect();
  }
}

void Pool::install(std::shared_ptr<const Topology> topology) {
  topology_ = std::move(topology);
  auto leaving = std::exchange(by_address_, {});
  routes_.clear();
  for (NodeId node = 0; node < topology_->node_count(); ++node) {
    const BackendConfig& backend = topology_->node(node);
    const std::string address = backend.address.to_string();
    by_address_.insert(leaving.extract(address));
    Connections& connections = by_address_[address];
    while (connections.size() < lanes_)
      connections.emplace_back(new BackendConnection(loop_, backend.address));
    for (const auto& connection : connections) {
      connection->serve(backend.name, topology_->health(node), topology_->config().timeout);
      routes_.push_back(connection.get());
    }
  }
  for (auto& [address, connections] : leaving) {
    for (const auto& connection : connections) connection->retire();
    // If the address returns before these are done, new requests must queue behind theirs.
    if (!std::ranges::all_of(connections, [](const auto& connection) { return connection->finished(); })) {
      by_address_.emplace(address, std::move(connections));
    }
  }
}

}  // namespace mcring
