// Asks a running proxy for its status, and reads that.
#pragma once

#include <string>
#include <vector>

#include "base/address.h"
#include "base/json.h"
#include "cli/commands.h"

namespace mcring {

[[nodiscard]] Result<Address> admin_of(const Invocation& invocation);
// The status of each pool.
[[nodiscard]] Result<std::vector<Json>> fetch_pools(const Result<Address>& admin, const std::string& query);

// These give text that is safe on a terminal.
[[nodiscard]] std::string words(const Json& text);
[[nodiscard]] std::string stage_of(const Json& handoff);
[[nodiscard]] std::vector<std::string> problems_of(const Json& status);

}  // namespace mcring
