// The text of /metrics.
#pragma once

#include <string>

#include "control/census.h"
#include "control/status.h"

namespace mcring {

// `holdings` are those of all pools.
[[nodiscard]] std::string metrics_text(const Status& status, const Holdings& holdings);

}  // namespace mcring
