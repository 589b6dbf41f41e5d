// The pools that the clients of one listener reach, on one thread, and which keys go to which.
#pragma once

#include <vector>

#include "routing/prefixes.h"

namespace mcring {

class Router;

struct Entrance {
  std::vector<Router*> routers;  // The first takes the keys that have none of the prefixes.
  Prefixes prefixes;             // To indices of `routers`.
};

}  // namespace mcring
