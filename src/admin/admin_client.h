// Asks a running proxy's admin port, and waits for the answer.
#pragma once

#include <string>
#include <string_view>

#include "base/address.h"
#include "base/result.h"

namespace mcring {

// The body of a 200. Anything else is an error that names the address.
Result<std::string> fetch_page(const Address& admin, std::string_view target);

}  // namespace mcring
