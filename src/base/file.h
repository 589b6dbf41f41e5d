// Reads the small files that people write: settings, certificates and logins.
#pragma once

#include <string>

#include "base/result.h"

namespace mcring {

// The error names the file, and says what to check.
Result<std::string> read_file(const std::string& path);

}  // namespace mcring
