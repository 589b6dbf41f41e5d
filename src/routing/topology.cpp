#include "routing/topology.h"

#include <string>
#include <unordered_map>

#include "ring/points.h"

namespace mcring {
namespace {

Ring build_ring(const PoolConfig& config) {
  std::vector<Ring::Member> members;
  members.reserve(config.backends.size());
  for (const BackendConfig& backend : config.backends) {
    members.push_back({backend.name, point_count(backend.weight, config.virtual_nodes)});
  }
  return Ring(members);
}

}  // namespace

Topology::Topology(PoolConfig config, const Topology* previous)
    : config_(std::move(config)), ring_(build_ring(config_)) {
  std::unordered_map<std::string, std::shared_ptr<Health>> known;
  for (NodeId id = 0; previous != nullptr && id < previous->node_count(); ++id) {
    known.emplace(previous->node(id).address.to_string(), previous->health(id));
  }
  for (const BackendConfig& backend : config_.backends) {
    const auto found = known.find(backend.address.to_string());
    health_.push_back(found == known.end() ? std::make_shared<Health>() : found->second);
  }
}

}  // namespace mcring
