#include "routing/placement.h"

#include <utility>

#include "ring/points.h"

namespace mcring {
namespace {

Ring build_ring(const RingConfig& config) {
  std::vector<Ring::Member> members;
  members.reserve(config.backends.size());
  for (const std::size_t points : point_counts(config))
    members.push_back({config.backends[members.size()].name, points});
  return {members, config.key_hash.is_ketama() ? ketama_points_of : points_of};
}

}  // namespace

Placement::Placement(RingConfig config) : config_(std::move(config)), ring_(build_ring(config_)) {}

}  // namespace mcring
