// One run: a fleet under traffic, with pool changes and mishaps, and then quiet until it has settled.
#pragma once

#include <cstdint>
#include <string>

#include "world.h"

namespace mcring::sim {

struct Outcome {
  std::string fault;  // Empty if it passed.
  std::uint64_t events = 0;
  std::uint64_t handoffs = 0;
  std::uint64_t failovers = 0;
  std::uint64_t values_checked = 0;
  std::uint64_t values_excused = 0;
};

[[nodiscard]] Outcome simulate(std::uint64_t seed, Sabotage sabotage, bool verbose);

}  // namespace mcring::sim
