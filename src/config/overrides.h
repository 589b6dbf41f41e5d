// Settings from the command line or the environment, which win over those of a file.
#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "config/config.h"

namespace mcring {

// Each is empty if it was not given.
struct Overrides {
  std::vector<std::string> backends;
  std::vector<std::string> listen;
  std::string admin;
  std::string threads;
};

Result<Config> with_overrides(Config config, const Overrides& overrides);

}  // namespace mcring
