// Runs a client's request on another key than the one that it names, and hides that in the reply.
#pragma once

#include <string_view>

#include "base/bytes.h"
#include "protocol/line_builder.h"
#include "protocol/own_request.h"

namespace mcring {

// Whether `line` has room for any key.
[[nodiscard]] bool can_rename(std::string_view line);

// `name` must be a plain word. The result points into it and into `storage`.
[[nodiscard]] Request renamed(const Request& request, std::string_view name, LineBuilder& storage);

// `answer` is to a request for `key` that was renamed to `name`.
[[nodiscard]] Bytes with_key_restored(const Answer& answer, std::string_view key, std::string_view name);

}  // namespace mcring
