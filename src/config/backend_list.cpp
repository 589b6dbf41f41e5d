#include "config/backend_list.h"

#include <fmt/core.h>

#include <cmath>
#include <string_view>
#include <unordered_set>

#include "base/printable.h"
#include "ring/points.h"

namespace mcring {

std::optional<BackendListFault> check_backends(const PoolConfig& pool) {
  if (pool.backends.empty()) {
    return BackendListFault{{}, "there are no backends; list at least one address under 'backends:'"};
  }
  std::unordered_set<std::string_view> names;
  std::unordered_set<std::string> addresses;
  double points = 0;
  for (std::size_t index = 0; index < pool.backends.size(); ++index) {
    const BackendConfig& backend = pool.backends[index];
    if (!names.insert(backend.name).second) {
      return BackendListFault{index, fmt::format("the name {} is repeated; remove one backend or rename it",
                                                 quote(backend.name))};
    }
    if (!addresses.insert(backend.address.to_string()).second) {
      return BackendListFault{index,
                              fmt::format("the address {} is repeated; list it once, with a higher weight",
                                          quote(backend.address.to_string()))};
    }
    points += static_cast<double>(point_count(backend.weight, pool.virtual_nodes));
  }
  if (points == 0)
    return BackendListFault{{}, "every weight is 0; give at least one backend a weight above 0"};
  if (points > max_ring_points) {
    return BackendListFault{
        {},
        fmt::format(
            "the ring would have {:.0f} points, and the limit is {}; divide virtual_nodes (now {}) or "
            "every weight by {:.0f} or more",
            points, max_ring_points, pool.virtual_nodes, std::ceil(points / max_ring_points))};
  }
  return std::nullopt;
}

}  // namespace mcring
