// One line of the reply to `lru_crawler metadump`.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "protocol/base64_key.h"

namespace mcring {

struct DumpedItem {
  std::string_view key;
  std::uint32_t size = 0;  // The memory that it takes.
};

// `line` comes without its ending. The key points into `storage`.
[[nodiscard]] std::optional<DumpedItem> parse_dump_line(std::string_view line, KeyStorage& storage);

}  // namespace mcring
