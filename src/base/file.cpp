#include "base/file.h"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "base/units.h"

namespace mcring {

Result<std::string> read_file(const std::string& path) {
  constexpr std::size_t max_file_size = 16 * mib;
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 16 * kib> chunk;
  while (file && text.size() <= max_file_size) {
    file.read(chunk.data(), chunk.size());
    text.append(chunk.data(), static_cast<std::size_t>(file.gcount()));
  }
  if (text.size() > max_file_size) {
    return failure(fmt::format("{}: the file is larger than {} MiB; check that it is the right one", path,
                               max_file_size / mib));
  }
  if (!file.eof()) {
    return failure(fmt::format("{}: cannot be read ({}); check the path and its permissions", path,
                               std::generic_category().message(errno)));
  }
  return text;
}

}  // namespace mcring
