// What a request does to its key. Few requests need to know, so it is read from the line only then.
#pragma once

#include <string_view>

#include "protocol/request.h"

namespace mcring {

// Whether it replaces or deletes the value, whatever that was.
[[nodiscard]] bool overwrites(const RequestTraits& traits, std::string_view line);

// Whether, if it fails, its client may go on to count on the old value being gone.
[[nodiscard]] bool outdates_value(const RequestTraits& traits, std::string_view line);

}  // namespace mcring
