// Decides which hot keys overflow to which backends, so that none has more reads than its bound.
#pragma once

#include <optional>

#include "board/board.h"
#include "routing/heat.h"

namespace mcring {

// What makes a copy worth having. Rates are per second.
struct Worth {
  double least_load = 200;  // Of its owner.
  double least_reads = 20;
  // Each write costs a copy five commands. The key as a whole needs twice as many reads.
  double reads_per_write = 10;
};

struct LoadBound {
  double factor;  // Times a backend's weighted share of all reads.
  Worth worth;
  Addresses silent;       // They take no copies.
  std::set<KeyId> unfit;  // They get none.

  // What the board's copies should become, unless they are good as they are. `placement` is of its ring.
  [[nodiscard]] std::optional<Overflows> revise(const Board& board, const Placement& placement,
                                                const Heat& heat) const;
};

}  // namespace mcring
