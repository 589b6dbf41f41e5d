// From a YAML file to a valid Config. Errors read "FILE:LINE: cause; remedy".
#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "config/config.h"

namespace mcring {

Result<std::string> read_config_file(const std::string& path);

// `path` only names the file in errors.
Result<Config> parse_config(const std::string& text, std::string_view path);

Result<Config> load_config(const std::string& path);

}  // namespace mcring
