// The key hashes that twemproxy offers, as they come out on x86-64, where its bytes have a sign.
// Part of the placement format: a change here moves stored keys.
#pragma once

#include <array>
#include <string_view>

#include "ring/key_hash.h"

namespace mcring {

[[nodiscard]] Position ketama_hash(HashKind kind, std::string_view key);

// The digest, as four little-endian words.
[[nodiscard]] std::array<Position, 4> md5_words(std::string_view text);

}  // namespace mcring
