// What one thread knows to be in the journals, so that it lists a key once and not for each write.
#pragma once

#include <boost/container_hash/hash.hpp>
#include <set>
#include <unordered_set>

#include "ring/key_hash.h"
#include "routing/places.h"

namespace mcring {

class ListedKeys {
 public:
  [[nodiscard]] bool has(const Listing& listing) const {
    return spoilt_.contains(listing.mark_id) || entries_.contains(entry_for(listing));
  }

  void add(const Listing& listing) {
    if (entries_.size() == capacity) entries_.clear();
    entries_.insert(entry_for(listing));
  }

  void add_all(std::uint64_t mark_id) { spoilt_.insert(mark_id); }

 private:
  using Entry = std::pair<std::uint64_t, std::array<std::uint64_t, 2>>;

  static constexpr std::size_t capacity = 65'536;

  static Entry entry_for(const Listing& listing) { return {listing.mark_id, digest(listing.name)}; }

  std::unordered_set<Entry, boost::hash<Entry>> entries_;
  std::set<std::uint64_t> spoilt_;
};

}  // namespace mcring
