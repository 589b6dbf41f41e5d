#include "board/keys.h"

#include <fmt/core.h>

#include "ring/key_hash.h"

namespace mcring::keys {

std::string lock(std::string_view key) {
  const auto [first, second] = digest(key);
  return fmt::format("mcring:default:l:{:016x}{:016x}", first, second);
}

}  // namespace mcring::keys
