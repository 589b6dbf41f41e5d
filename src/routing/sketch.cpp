#include "routing/sketch.h"

#include <algorithm>
#include <span>

namespace mcring {
namespace {

constexpr std::uint32_t samples_per_doubling = 2048;
constexpr std::uint32_t votes_for_name = 3;  // So that cold keys are not copied.
constexpr double least_share = 0.001;

}  // namespace

void Sketch::add(std::string_view key, Position position, NodeId owner, Use use) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  countdown_ = 1;
  if (!lock) return;
  requests_ += interval_;
  if (use == Use::fetch || use == Use::owners_fetch) {
    if (owner >= owners_.size()) owners_.resize(owner + 1);
    owners_[owner] = {position, owners_[owner].fetches + interval_};
  }
  if (Place* const place = find_place({position, key})) {
    place->counts[static_cast<std::size_t>(use)] += interval_;
    if (++place->votes >= votes_for_name && place->name_size == 0)
      place->name_size = static_cast<std::uint8_t>(key.copy(name_at(*place), max_key_size));
  }
  if (++samples_ % samples_per_doubling == 0) interval_ *= 2;
  // A fixed gap could keep step with a client's pattern.
  countdown_ += static_cast<std::uint32_t>(random_() % (2 * interval_ - 1));
}

Sketch::Place* Sketch::find_place(const KeyId& id) {
  if (places_.empty()) {
    places_.resize(place_count);
    names_ = std::make_unique_for_overwrite<Names>();
  }
  const std::span bucket = std::span(places_).subspan(id.digest * bucket_size % place_count, bucket_size);
  if (const auto own = std::ranges::find(bucket, id, &Place::id); own != bucket.end()) return &*own;
  if (const auto free = std::ranges::find(bucket, 0U, &Place::votes); free != bucket.end())
    return &(*free = {id});
  for (Place& place : bucket) --place.votes;
  return nullptr;
}

void Sketch::complain(Complaint complaint) {
  const std::scoped_lock lock(mutex_);
  complaints_.insert(complaint);
}

Heat Sketch::harvest(Duration elapsed) {
  const std::scoped_lock lock(mutex_);
  interval_ = std::max(requests_ / (2 * samples_per_doubling), 1U);
  if (requests_ == 0) return {.complaints = std::exchange(complaints_, {})};
  Heat counts{.requests = static_cast<double>(requests_)};
  for (NodeId node = 0; node < owners_.size(); ++node) {
    if (owners_[node].fetches > 0) counts.owners.emplace(node, std::exchange(owners_[node], {}));
  }
  for (Place& place : places_) {
    const auto [free_reads, fetches, owners_fetches, writes] = std::exchange(place.counts, {});
    const double reads = free_reads + fetches + owners_fetches;
    if (reads + writes > least_share * requests_)
      counts.keys[place.id] = {reads,
                               static_cast<double>(fetches),
                               static_cast<double>(writes),
                               {name_at(place), place.name_size}};
    place.votes = 0;
  }
  counts.keep_hottest(max_keys);
  counts.scale(1 / std::chrono::duration<double>(elapsed).count());

  counts.complaints.swap(complaints_);
  samples_ = requests_ = 0;
  return counts;
}

}  // namespace mcring
