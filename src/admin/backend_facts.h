// All that the admin port tells of each backend, gathered from the wish, the board and the workers.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "control/census.h"
#include "control/status.h"

namespace mcring {

struct BackendFacts {
  enum class Role : std::uint8_t {
    member,
    joining,  // This proxy wants it, and the pool has not settled on it yet.
    leaving,  // The reverse.
  };

  BackendConfig config;
  Role role = Role::member;
  double share = 0;  // Of the ring that this proxy wants.
  Health::Report health;
  std::optional<Mark::State> mark;
  std::optional<Holding> holding;
  Traffic traffic;
};

[[nodiscard]] std::string_view name_of(BackendFacts::Role role);

// Those of the wish in its order, and then those that only the board has.
[[nodiscard]] std::vector<BackendFacts> backend_facts(const PoolStatus& status, const Holdings& holdings);

}  // namespace mcring
