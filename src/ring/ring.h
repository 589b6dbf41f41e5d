// The ring: every backend's points in order, at four bytes each. Immutable, so all threads share one.
//
// The top bits of a position choose a bucket of neighbouring points. A point need not store those
// bits, so it holds its node in their place.
#pragma once

#include <boost/container/small_vector.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ring/key_hash.h"
#include "ring/points.h"

namespace mcring {

using NodeId = std::uint32_t;  // An index into the members that the ring was built from.

class Ring {
 public:
  struct Member {
    std::string_view name;
    std::size_t points;
  };

  // Names must differ, and the members together need from 1 to `max_ring_points` points.
  Ring(std::span<const Member> members, PointRecipe recipe);

  // The distinct nodes clockwise from a position, its owner first.
  class Walk {
   public:
    static constexpr std::size_t usual_nodes = 16;

    Walk(const Ring& ring, Position position, std::size_t max_nodes = usual_nodes)
        : ring_(ring), point_(ring.point_at(position)), max_nodes_(max_nodes) {}

    [[nodiscard]] std::optional<NodeId> next();

   private:
    const Ring& ring_;
    const std::uint32_t* point_;
    std::size_t max_nodes_;
    boost::container::small_vector<NodeId, usual_nodes> passed_;
  };

  // The ring as runs of positions with one owner each, from the lowest on. Some can be empty.
  class Arcs {
   public:
    static constexpr std::uint64_t positions = std::uint64_t{1} << 32U;

    explicit Arcs(const Ring& ring) : ring_(ring) { find_bucket(); }

    [[nodiscard]] NodeId owner() const { return ring_.node_of(ring_.points_[index_]); }
    [[nodiscard]] std::uint64_t end() const;  // One past its last position. The last arc ends at `positions`.
    void next();

   private:
    void find_bucket();

    const Ring& ring_;
    std::size_t index_ = 0;
    std::size_t bucket_ = 0;
  };

  // The node of the first point at or clockwise from `position`. Of equal points, the lowest name wins.
  [[nodiscard]] NodeId owner(Position position) const { return node_of(*point_at(position)); }

  // The fraction of all positions that each node owns.
  [[nodiscard]] std::vector<double> shares() const;

  [[nodiscard]] std::size_t point_count() const { return points_.size() - stride; }
  [[nodiscard]] std::size_t memory_bytes() const;

 private:
  static constexpr std::int32_t stride = 8;

  [[nodiscard]] const std::uint32_t* point_at(Position position) const {
    const std::size_t bucket = position >> bucket_shift_;
    const std::uint32_t target = position << node_bits_;
    const std::uint32_t* point = &points_[bucket_starts_[bucket]];
    const std::uint32_t* const end = &points_[bucket_starts_[bucket + 1]];
    // Counting a whole stride takes a few vector instructions, and no branch that is hard to predict.
    for (std::int32_t below = stride; below == stride; point += below) {
      const auto left = static_cast<std::int32_t>(end - point);
      below = 0;
#pragma GCC unroll 1
      for (std::int32_t index = 0; index < stride; ++index) {
        below += static_cast<std::int32_t>(index < left) & static_cast<std::int32_t>(point[index] < target);
      }
    }
    return point;
  }

  [[nodiscard]] NodeId node_of(std::uint32_t point) const { return point & ((1U << node_bits_) - 1); }
  void fill_buckets(std::span<const Member> members, PointRecipe recipe);
  void sort_buckets(std::span<const Member> members);

  std::size_t node_count_;
  std::size_t owner_count_;  // The nodes that have points.
  unsigned node_bits_;
  unsigned bucket_shift_;
  std::vector<std::uint32_t> bucket_starts_;  // One more than there are buckets.
  std::vector<std::uint32_t> points_;  // The first is repeated for a stride at the end, to wrap around.
};

}  // namespace mcring
