// What a change of the ring would move, as fractions of all keys. It compares the two rings arc by arc.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "routing/placement.h"

namespace mcring {

struct Forecast {
  // Keys stay on a server that only changes its name, and leave one whose name goes to another address.
  struct Server {
    std::string name;  // The new one, if it has two.
    Address address;
    bool is_in_old = false;
    bool is_in_new = false;
    double before = 0;
    double after = 0;
    double kept = 0;
  };

  struct Move {
    std::size_t from;  // Both are indices into `servers`.
    std::size_t to;
    double fraction;
  };

  std::vector<Server> servers;  // Those of the old ring, and then those that join.
  std::vector<Move> moves;      // Largest first.
  double moved = 0;
  // With another hash a key's two owners have nothing to do with each other, and `moves` is empty.
  bool is_rehashed = false;
  // The figures then hold for keys without a tag. The others are as good as rehashed.
  bool changes_tag = false;
};

[[nodiscard]] Forecast forecast(const Placement& old_ring, const Placement& new_ring);

}  // namespace mcring
