// What the proxies of a pool agree on: the ring, or the two rings and the stage of a handoff between them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "base/address.h"
#include "board/mark.h"
#include "board/spread.h"
#include "board/stage.h"
#include "config/config.h"

namespace mcring {

// For a server that is listed under several addresses, the one that stands for the others.
using Aliases = std::map<Address, Address>;

[[nodiscard]] const Address& server_of(const Aliases& aliases, const Address& address);

struct Board {
  std::uint64_t version = 1;
  Stage stage = Stage::stable;
  RingConfig from;
  std::optional<RingConfig> to;  // Unless it is stable.
  std::uint64_t from_id = 0;  // Random, so that a ring that returns finds none of its old keys at stand-ins.
  std::uint64_t to_id = 0;
  std::string pool;  // What its founder calls it, unless that is the default.
  Aliases aliases;
  Marks marks;                 // An address that has an alias goes by the mark of that.
  Spread spread;               // On backends of `from`, and only while keys are routed by that alone.
  std::string unknown_fields;  // Those of a later release, as a JSON object, or nothing.

  [[nodiscard]] const RingConfig& newest_ring() const { return to ? *to : from; }

  [[nodiscard]] const Mark* mark_of(const Address& backend) const;  // Null if it has none.
  [[nodiscard]] Marks marks_of(const Addresses& backends) const;    // Under their own addresses.
  // Whether copies may be made: no key is about to move, and no mark about to change.
  [[nodiscard]] bool allows_spreading() const;

  // The backends of the rings that it routes by.
  [[nodiscard]] Addresses members() const;

  // The backends of both rings. They all have to see it.
  [[nodiscard]] Addresses audience() const;
};

}  // namespace mcring
