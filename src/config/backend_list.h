// The rules that hold between the backends of a pool, wherever they were listed.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "config/config.h"

namespace mcring {

inline constexpr std::size_t max_backends = 100'000;

struct BackendListFault {
  std::optional<std::size_t> culprit;  // The index of a backend, if one is to blame.
  std::string message;
};

// `shared` says that the ring goes on the board, which is one memcached item.
[[nodiscard]] std::optional<BackendListFault> check_backends(const RingConfig& ring, bool shared);

}  // namespace mcring
