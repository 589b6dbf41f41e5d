// Where a key is kept while its owners differ or have marks. Under each ring, its place is the first backend
// clockwise that is not down. Each one passed over gives it a new name, so no later outage finds it there.
#pragma once

#include <string>
#include <vector>

#include "protocol/request.h"
#include "routing/topology.h"

namespace mcring {

struct Place {
  NodeId node = 0;
  std::string stand_in_name;  // Empty at the key's owner.

  [[nodiscard]] std::string_view name_of(std::string_view key) const {
    return stand_in_name.empty() ? key : stand_in_name;
  }

  bool operator==(const Place&) const = default;
};

// What a journal must hold before the key is written.
struct Listing {
  std::uint64_t mark_id;
  NodeId host;
  std::string name;  // That the key has on the backend that is down.

  bool operator==(const Listing&) const = default;
};

struct Places {
  enum class Access : std::uint8_t {
    open,
    returning,  // Its owner, `to`, is back but may hold an old value. Other proxies may still read `from`.
    blocked,
  };

  Places(const Topology& topology, std::string_view key, const Route& route);

  [[nodiscard]] const Place& at(Side side) const { return side == Side::from ? from : to; }
  [[nodiscard]] bool admit(const RequestTraits& traits, std::string_view line) const;

  Access access = Access::open;
  Place from;
  Place to;  // The same, if the key is not moving.
  std::vector<Listing> listings;
};

}  // namespace mcring
