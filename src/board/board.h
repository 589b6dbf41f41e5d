// What the proxies of a pool agree on: the ring, or the two rings and the stage of a handoff between them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "base/address.h"
#include "board/stage.h"
#include "config/config.h"

namespace mcring {

using Addresses = std::set<Address>;
// For a server that is listed under several addresses, the one that stands for the others.
using Aliases = std::map<Address, Address>;

[[nodiscard]] const Address& server_of(const Aliases& aliases, const Address& address);

struct Board {
  std::uint64_t version = 1;
  Stage stage = Stage::stable;
  RingConfig from;
  std::optional<RingConfig> to;  // Unless it is stable.
  Aliases aliases;
  std::string unknown_fields;  // Those of a later release, as a JSON object, or nothing.

  [[nodiscard]] const RingConfig& newest_ring() const { return to ? *to : from; }

  // The backends that it routes to. Only they can license it.
  [[nodiscard]] Addresses members() const;

  // The backends of both rings. They all have to see it.
  [[nodiscard]] Addresses audience() const;
};

[[nodiscard]] Addresses addresses_of(const RingConfig& ring);

}  // namespace mcring
