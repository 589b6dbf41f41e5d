// Where a key falls on the ring. Part of the placement format: a change here moves stored keys.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace mcring {

using Position = std::uint32_t;

enum class HashKind : std::uint8_t { murmur3, xxh3 };

struct HashTag {
  char open;
  char close;

  bool operator==(const HashTag&) const = default;
};

struct KeyHash {
  HashKind kind = HashKind::murmur3;
  std::optional<HashTag> tag;

  [[nodiscard]] Position operator()(std::string_view key) const;
  bool operator==(const KeyHash&) const = default;
};

[[nodiscard]] std::string_view name_of(HashKind kind);

// MurmurHash3 x64 128, with seed 0.
[[nodiscard]] std::array<std::uint64_t, 2> digest(std::string_view text);

}  // namespace mcring
