// Where a key falls on the ring. Part of the placement format: a change here moves stored keys.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace mcring {

using Position = std::uint32_t;

// Those from `md5` on are twemproxy's. They go with its points, so the hash also names the distribution.
enum class HashKind : std::uint8_t {
  murmur3,
  xxh3,
  md5,
  one_at_a_time,
  crc16,
  crc32,
  crc32a,
  fnv1_64,
  fnv1a_64,
  fnv1_32,
  fnv1a_32,
  hsieh,
  murmur,
  jenkins
};

inline constexpr std::array<std::string_view, 14> hash_names{
    "murmur3", "xxh3",     "md5",     "one_at_a_time", "crc16", "crc32",  "crc32a",
    "fnv1_64", "fnv1a_64", "fnv1_32", "fnv1a_32",      "hsieh", "murmur", "jenkins"};

struct HashTag {
  char open;
  char close;

  bool operator==(const HashTag&) const = default;
};

struct KeyHash {
  HashKind kind = HashKind::murmur3;
  std::optional<HashTag> tag;

  [[nodiscard]] Position operator()(std::string_view key) const;
  [[nodiscard]] bool is_ketama() const { return kind >= HashKind::md5; }
  bool operator==(const KeyHash&) const = default;
};

[[nodiscard]] std::string_view name_of(HashKind kind);

// MurmurHash3 x64 128, with seed 0.
[[nodiscard]] std::array<std::uint64_t, 2> digest(std::string_view text);

}  // namespace mcring
