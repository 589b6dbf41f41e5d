// What a running proxy can take of a changed file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "config/config.h"

namespace mcring {

// Why it can take none of it.
[[nodiscard]] std::optional<Error> obstacle_to_reload(const Config& running, const Config& next);

// The names of the settings that wait for a restart. There must be no obstacle.
[[nodiscard]] std::vector<std::string> settings_for_restart(const Config& running, const Config& next);

}  // namespace mcring
