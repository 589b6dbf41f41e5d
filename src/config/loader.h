// From a YAML file and the options to a valid Config. Errors read "FILE:LINE: cause; remedy".
#pragma once

#include <string>

#include "base/result.h"
#include "config/config.h"
#include "config/overrides.h"

namespace mcring {

// Where a configuration comes from.
struct ConfigSource {
  std::string path;  // Empty if there is no file.
  std::string text;
  Overrides overrides;
};

// Reads the file, if there is one.
Result<ConfigSource> open_config(const std::string& path, Overrides overrides = {});

Result<Config> parse_config(const ConfigSource& source);

Result<Config> load_config(const std::string& path, Overrides overrides = {});

}  // namespace mcring
