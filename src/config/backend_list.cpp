#include "config/backend_list.h"

#include <fmt/core.h>

#include <cmath>
#include <string_view>
#include <unordered_set>

#include "base/printable.h"
#include "ring/points.h"

namespace mcring {
namespace {

// A board of two such rings stays under memcached's 1 MiB, even if every byte needs an escape.
constexpr std::size_t max_shared_size = 200 * kib;
constexpr std::size_t entry_overhead = 32;

}  // namespace

std::optional<BackendListFault> check_backends(const RingConfig& ring, bool shared) {
  if (ring.backends.empty()) {
    return BackendListFault{{}, "there are no backends; list at least one address under 'backends:'"};
  }
  std::unordered_set<std::string_view> names;
  std::unordered_set<std::string> addresses;
  double points = 0;
  for (const std::size_t count : point_counts(ring)) points += static_cast<double>(count);
  std::size_t size = 0;
  for (std::size_t index = 0; index < ring.backends.size(); ++index) {
    const BackendConfig& backend = ring.backends[index];
    if (!names.insert(backend.name).second) {
      return BackendListFault{index, fmt::format("the name {} is repeated; remove one backend or rename it",
                                                 quote(backend.name))};
    }
    if (!addresses.insert(backend.address.to_string()).second) {
      return BackendListFault{index,
                              fmt::format("the address {} is repeated; list it once, with a higher weight",
                                          quote(backend.address.to_string()))};
    }

    size += backend.name.size() + backend.address.to_string().size() + entry_overhead;
  }
  if (points == 0)
    return BackendListFault{{}, "every weight is 0; give at least one backend a weight above 0"};
  if (points > max_ring_points) {
    return BackendListFault{
        {},
        fmt::format(
            "the ring would have {:.0f} points, and the limit is {}; divide virtual_nodes (now {}) or "
            "every weight by {:.0f} or more",
            points, max_ring_points, ring.virtual_nodes, std::ceil(points / max_ring_points))};
  }
  if (shared && size > max_shared_size) {
    return BackendListFault{{},
                            fmt::format("the list takes {} KiB on the board, and the limit is {}; shorten it "
                                        "or its names, or write 'handoff: false'",
                                        (size + kib - 1) / kib, max_shared_size / kib)};
  }
  return std::nullopt;
}

}  // namespace mcring
