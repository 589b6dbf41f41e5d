#include "routing/sketch.h"

#include <algorithm>

namespace mcring {
namespace {

constexpr std::size_t bucket_count = 128;
constexpr std::uint32_t samples_per_doubling = 2048;
constexpr std::uint32_t votes_for_name = 3;  // So that cold keys are not copied.
constexpr double least_share = 0.001;

}  // namespace

void Sketch::add(std::string_view key, Position position, NodeId owner, Use use) {
  requests_ += interval_;
  if (use == Use::fetch || use == Use::owners_fetch) {
    if (owner >= owners_.size()) owners_.resize(owner + 1);
    owners_[owner] = {position, owners_[owner].fetches + interval_};
  }
  if (Place* const place = find_place({position, key})) {
    place->counts[static_cast<std::size_t>(use)] += interval_;
    if (++place->votes >= votes_for_name && place->name.empty()) place->name = key;
  }
  if (++samples_ % samples_per_doubling == 0) interval_ *= 2;
  // A fixed gap could keep step with a client's pattern.
  countdown_ = 1 + static_cast<std::uint32_t>(random_() % (2 * interval_ - 1));
}

Sketch::Place* Sketch::find_place(const KeyId& id) {
  buckets_.resize(bucket_count);
  Bucket& bucket = buckets_[id.digest % bucket_count];
  if (auto* const own = std::ranges::find(bucket, id, &Place::id); own != bucket.end()) return own;
  auto* const free = std::ranges::find(bucket, 0U, &Place::votes);
  if (free == bucket.end()) {
    for (Place& place : bucket) --place.votes;
    return nullptr;
  }
  free->id = id;
  free->counts = {};
  free->name.clear();
  return free;
}

Heat Sketch::harvest(Duration elapsed) {
  Heat counts{.requests = static_cast<double>(requests_)};
  for (NodeId node = 0; node < owners_.size(); ++node) {
    if (owners_[node].fetches > 0) counts.owners.emplace(node, std::exchange(owners_[node], {}));
  }
  for (Bucket& bucket : buckets_) {
    for (Place& place : bucket) {
      const auto [free_reads, fetches, owners_fetches, writes] = std::exchange(place.counts, {});
      const double reads = free_reads + fetches + owners_fetches;
      if (reads + writes > least_share * requests_)
        counts.keys[place.id] = {reads, static_cast<double>(fetches), static_cast<double>(writes),
                                 place.name};
      place.votes = 0;
    }
  }
  counts.keep_hottest(max_keys);
  counts.scale(1 / std::chrono::duration<double>(elapsed).count());
  if (requests_ == 0) buckets_ = std::vector<Bucket>();
  interval_ = std::max(requests_ / (2 * samples_per_doubling), 1U);
  countdown_ = std::min(countdown_, interval_);
  samples_ = requests_ = 0;
  return counts;
}

}  // namespace mcring
