// Keys of meta commands with the flag `b`.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "protocol/request.h"

namespace mcring {

using KeyStorage = std::array<char, max_key_size>;

// The key that memcached would take `text` for, as a view into `storage`; empty if it would refuse it.
// A strict decoder will not do: memcached skips foreign characters and stops after the first padding.
[[nodiscard]] std::string_view decode_base64_key(std::string_view text, KeyStorage& storage);

[[nodiscard]] std::string encode_base64_key(std::string_view key);

// Whether a line would break, or mean another key, if `key` stood in it as it is.
[[nodiscard]] bool needs_base64(std::string_view key);

// Only the binary protocol can make the others, and no request of the text protocol can reach them.
[[nodiscard]] inline bool can_be_named(std::string_view key) {
  return key.size() <= max_key_size / 4 * 3 || !needs_base64(key);
}

}  // namespace mcring
