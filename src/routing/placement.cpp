#include "routing/placement.h"

#include <utility>

#include "ring/points.h"

namespace mcring {
namespace {

Ring build_ring(const RingConfig& config) {
  std::vector<Ring::Member> members;
  members.reserve(config.backends.size());
  for (const BackendConfig& backend : config.backends) {
    members.push_back({backend.name, point_count(backend.weight, config.virtual_nodes)});
  }
  return Ring(members);
}

}  // namespace

Placement::Placement(RingConfig config) : config_(std::move(config)), ring_(build_ring(config_)) {}

}  // namespace mcring
