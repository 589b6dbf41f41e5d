#include "board/gains.h"

#include <algorithm>
#include <map>

namespace mcring {
namespace {

struct Share {
  std::size_t points = 0;
  Address address;
};

std::map<std::string_view, Share> shares_by_name(const RingConfig& ring) {
  std::map<std::string_view, Share> shares;
  const std::vector<std::size_t> points = point_counts(ring);
  for (std::size_t index = 0; index < points.size(); ++index)
    shares[ring.backends[index].name] = {points[index], ring.backends[index].address};
  return shares;
}

}  // namespace

std::vector<BackendConfig> gaining_backends(const RingConfig& from, const RingConfig& to) {
  std::map<std::string_view, Share> before = shares_by_name(from);
  std::map<std::string_view, Share> after = shares_by_name(to);
  // The keys of a point that goes can fall to anyone.
  const bool all = from.key_hash != to.key_hash || std::ranges::any_of(before, [&](const auto& entry) {
                     return after[entry.first].points < entry.second.points;
                   });
  std::vector<BackendConfig> gaining;
  std::ranges::copy_if(to.backends, std::back_inserter(gaining), [&](const BackendConfig& backend) {
    const Share& old = before[backend.name];
    const std::size_t points = after[backend.name].points;
    return points > 0 && (all || points > old.points || backend.address != old.address);
  });
  return gaining;
}

}  // namespace mcring
