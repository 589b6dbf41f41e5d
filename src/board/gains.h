// Which backends a change of the ring gives keys to, and takes keys from.
#pragma once

#include <vector>

#include "config/config.h"

namespace mcring {

// The backends of `to` that may own a key that they do not own under `from`.
[[nodiscard]] std::vector<BackendConfig> gaining_backends(const RingConfig& from, const RingConfig& to);

[[nodiscard]] inline std::vector<BackendConfig> losing_backends(const RingConfig& from,
                                                                const RingConfig& to) {
  return gaining_backends(to, from);
}

}  // namespace mcring
