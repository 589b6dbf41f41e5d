// Where a key falls on the ring. Part of the placement format: a change here moves stored keys.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace mcring {

using Position = std::uint32_t;

enum class HashKind : std::uint8_t { murmur3, xxh3 };

struct HashTag {
  char open;
  char close;
};

struct KeyHash {
  HashKind kind = HashKind::murmur3;
  std::optional<HashTag> tag;

  [[nodiscard]] Position operator()(std::string_view key) const;
};

[[nodiscard]] std::string_view name_of(HashKind kind);

}  // namespace mcring
