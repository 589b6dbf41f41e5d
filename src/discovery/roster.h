// The ring that a file stands for, given what DNS has said.
//
// Its addresses are IP addresses, so that the board pins them for the whole fleet and a repointed name is an
// ordinary handoff. A backend whose address is not known keeps its host name, and cannot be reached. Since a
// change waits for its new backends, a proxy that lacks DNS cannot take anything out of a running pool.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "config/config.h"
#include "discovery/name_book.h"

namespace mcring {

// The IP address from which this host reaches another.
using OwnAddress = std::function<std::optional<std::string>(const Address& peer)>;

struct Roster {
  RingConfig ring;
  std::string problem;                        // Something that DNS says and that cannot be followed.
  std::map<Address, std::string> host_names;  // What led to each address, for its certificate.
  std::set<Address> disowned;                 // Those whose names DNS now denies.
  bool fits = true;  // Otherwise the backends are too many, and `ring` has none of them.
};

// `book` must follow `file`.
[[nodiscard]] Roster roster_of(const PoolConfig& file, const NameBook& book, const OwnAddress& own_address);

}  // namespace mcring
