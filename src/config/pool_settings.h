// Reads the settings of each pool, and checks those that concern several.
#pragma once

#include <vector>

#include "config/config.h"
#include "config/document.h"

namespace mcring {

// `settings` are those of the top level. Of two with one key, the later counts.
[[nodiscard]] std::vector<PoolConfig> read_pools(const std::vector<Setting>& settings);

}  // namespace mcring
