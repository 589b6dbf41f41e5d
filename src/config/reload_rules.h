// What a running proxy can take of a changed file.
#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "config/config.h"

namespace mcring {

// Fails if a running proxy can take none of `next`.
Result<void> check_reload(const Config& running, const Config& next);

// The names of the settings that wait for a restart. `check_reload` must have passed.
[[nodiscard]] std::vector<std::string> settings_for_restart(const Config& running, const Config& next);

}  // namespace mcring
