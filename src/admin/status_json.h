// The text of /status, which the status page and `mcring status` read too.
#pragma once

#include <string>

#include "control/census.h"
#include "control/status.h"

namespace mcring {

// It describes the process and one pool. If none is `chosen`, that is the default one, but a handoff counts
// as active while any pool has one. With `holdings` it is the full form, which adds the load and the backends
// that are leaving. A visitor that `is_local` may see the names of keys.
[[nodiscard]] std::string status_json(const Status& status, const PoolStatus* chosen,
                                      const Holdings* holdings, bool is_local);

}  // namespace mcring
