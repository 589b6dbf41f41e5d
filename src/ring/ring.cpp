#include "ring/ring.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <numeric>

namespace mcring {
namespace {

constexpr unsigned position_bits = 32;
constexpr unsigned max_bucket_bits = 18;  // Keeps the index of a large ring at 1 MiB.

unsigned bits_for(std::size_t count) {
  return static_cast<unsigned>(std::bit_width(count));
}

std::size_t total_points(std::span<const Ring::Member> members) {
  std::size_t total = 0;
  for (const Ring::Member& member : members) total += member.points;
  return total;
}

}  // namespace

Ring::Ring(std::span<const Member> members, PointRecipe recipe)
    : node_count_(members.size()),
      owner_count_(static_cast<std::size_t>(
          std::ranges::count_if(members, [](const Member& member) { return member.points > 0; }))),
      node_bits_(bits_for(members.size() - 1)),
      bucket_shift_(position_bits - std::max(node_bits_, std::clamp(bits_for(total_points(members) / 6), 1U,
                                                                    max_bucket_bits))),
      bucket_starts_((std::size_t{1} << (position_bits - bucket_shift_)) + 1),
      points_(total_points(members) + stride) {
  assert(point_count() >= 1 && point_count() <= max_ring_points);
  fill_buckets(members, recipe);
  sort_buckets(members);
  std::fill(points_.end() - stride, points_.end(), points_.front());
}

// A counting sort that hashes twice, so that building takes little more memory than the ring.
void Ring::fill_buckets(std::span<const Member> members, PointRecipe recipe) {
  for (const Member& member : members) {
    for (const Position position : recipe(member.name, member.points)) {
      ++bucket_starts_[position >> bucket_shift_];
    }
  }
  std::partial_sum(bucket_starts_.begin(), bucket_starts_.end(), bucket_starts_.begin());
  for (NodeId node = 0; node < members.size(); ++node) {
    for (const Position position : recipe(members[node].name, members[node].points)) {
      points_[--bucket_starts_[position >> bucket_shift_]] = (position << node_bits_) | node;
    }
  }
}

void Ring::sort_buckets(std::span<const Member> members) {
  const auto before = [&](std::uint32_t left, std::uint32_t right) {
    if ((left ^ right) >> node_bits_ != 0) return left < right;
    return members[node_of(left)].name < members[node_of(right)].name;
  };
  for (std::size_t bucket = 0; bucket + 1 < bucket_starts_.size(); ++bucket) {
    std::sort(points_.begin() + bucket_starts_[bucket], points_.begin() + bucket_starts_[bucket + 1], before);
  }
}

std::optional<NodeId> Ring::Walk::next() {
  if (passed_.size() == std::min(ring_.owner_count_, max_nodes_)) return std::nullopt;
  for (;; ++point_) {
    if (point_ == &ring_.points_[ring_.point_count()]) point_ = ring_.points_.data();
    const NodeId node = ring_.node_of(*point_);
    if (!std::ranges::contains(passed_, node)) return passed_.emplace_back(node);
  }
}

std::uint64_t Ring::Arcs::end() const {
  if (index_ == ring_.point_count()) return positions;
  return ((bucket_ << ring_.bucket_shift_) | (ring_.points_[index_] >> ring_.node_bits_)) + 1;
}

void Ring::Arcs::next() {
  ++index_;
  find_bucket();
}

void Ring::Arcs::find_bucket() {
  while (index_ < ring_.point_count() && ring_.bucket_starts_[bucket_ + 1] <= index_) ++bucket_;
}

std::vector<double> Ring::shares() const {
  std::vector<double> shares(node_count_);
  std::uint64_t reached = 0;
  for (Arcs arcs(*this); reached < Arcs::positions; arcs.next()) {
    shares[arcs.owner()] += static_cast<double>(arcs.end() - reached) / Arcs::positions;
    reached = arcs.end();
  }
  return shares;
}

std::size_t Ring::memory_bytes() const {
  return sizeof(Ring) + (bucket_starts_.capacity() + points_.capacity()) * sizeof(std::uint32_t);
}

}  // namespace mcring
