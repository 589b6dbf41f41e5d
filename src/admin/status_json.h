// The text of /status, which the status page and `mcring status` read too.
#pragma once

#include <string>

#include "control/census.h"
#include "control/status.h"

namespace mcring {

// With `holdings` it is the full form, which adds the load and the backends that are leaving.
[[nodiscard]] std::string status_json(const Status& status, const Holdings* holdings);

}  // namespace mcring
