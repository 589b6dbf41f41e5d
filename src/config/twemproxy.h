// Turns twemproxy's nutcracker.yml into mcring's YAML, with every key where it was.
#pragma once

#include <string>
#include <vector>

#include "base/result.h"

namespace mcring {

struct Conversion {
  std::string yaml;                   // Empty if no pool could be carried over.
  std::vector<std::string> left_out;  // Pools, each with the reason.
  std::vector<std::string> notes;     // Settings that mcring does otherwise.
};

// `path` only names the file in errors.
Result<Conversion> convert_twemproxy(const std::string& text, const std::string& path);

}  // namespace mcring
