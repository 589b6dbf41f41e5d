// The hot keys that the admin port lists.
#pragma once

#include "base/json.h"
#include "control/status.h"

namespace mcring {

// Hottest first. Keys can hold personal data, so without `with_names` each has only a tag, which holds until
// the process ends and cannot be traced to a name.
[[nodiscard]] Json describe_hot_keys(const PoolStatus& pool, bool with_names);

}  // namespace mcring
