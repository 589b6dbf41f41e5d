#include "ring/key_hash.h"

#include <murmurhash.h>
#include <xxhash.h>

#include "ring/ketama_hashes.h"

namespace mcring {
namespace {

std::string_view tagged_part(std::string_view key, HashTag tag) {
  const std::size_t open = key.find(tag.open);
  if (open == std::string_view::npos) return key;
  const std::size_t close = key.find(tag.close, open + 1);
  if (close == std::string_view::npos || close == open + 1) return key;
  return key.substr(open + 1, close - open - 1);
}

}  // namespace

Position KeyHash::operator()(std::string_view key) const {
  if (tag) key = tagged_part(key, *tag);
  if (is_ketama()) return ketama_hash(kind, key);
  if (kind == HashKind::xxh3) return static_cast<Position>(XXH3_64bits(key.data(), key.size()) >> 32U);
  Position position = 0;
  lmmh_x86_32(key.data(), static_cast<unsigned>(key.size()), 0, &position);
  return position;
}

std::array<std::uint64_t, 2> digest(std::string_view text) {
  std::array<std::uint64_t, 2> words{};
  lmmh_x64_128(text.data(), static_cast<unsigned>(text.size()), 0, words.data());
  return words;
}

std::string_view name_of(HashKind kind) {
  return hash_names[static_cast<std::size_t>(kind)];
}

}  // namespace mcring
