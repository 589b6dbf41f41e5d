#include "board/keys.h"

#include <fmt/core.h>

#include "ring/key_hash.h"

namespace mcring::keys {

std::string lock(std::string_view key) {
  const auto [first, second] = digest(key);
  return fmt::format("mcring:default:l:{:016x}{:016x}", first, second);
}

std::string stand_in(std::uint64_t mark_id, std::uint64_t ring_id, std::string_view key) {
  const auto [first, second] = digest(fmt::format("{}:{}:{}", mark_id, ring_id, key));
  return fmt::format("mcring:default:s:{:016x}{:016x}", first, second);
}

std::string hot_copy(std::uint64_t id) {
  return fmt::format("mcring:default:c:{}", id);
}

std::string journal_bucket(std::uint64_t mark_id, std::size_t bucket) {
  return fmt::format("mcring:default:j:{}:{}", mark_id, bucket);
}

}  // namespace mcring::keys
