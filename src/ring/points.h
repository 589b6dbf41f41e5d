// Where a backend's points fall on the ring. Part of the placement format: a change here moves stored keys.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "ring/key_hash.h"

namespace mcring {

// The most points that a ring may have, which makes about 65 MiB.
inline constexpr std::size_t max_ring_points = std::size_t{1} << 24U;

// Any weight above zero gets at least one point.
[[nodiscard]] std::size_t point_count(double weight, std::size_t virtual_nodes);

// The first `count` of an endless sequence that depends on the name alone.
[[nodiscard]] std::vector<Position> points_of(std::string_view name, std::size_t count);

// Ketama shares out 160 points for each of `backends` by weight, so a change to one can alter the others.
[[nodiscard]] std::size_t ketama_point_count(double weight, double total_weight, std::size_t backends);
[[nodiscard]] std::vector<Position> ketama_points_of(std::string_view name, std::size_t count);

using PointRecipe = std::vector<Position> (*)(std::string_view name, std::size_t count);

}  // namespace mcring
