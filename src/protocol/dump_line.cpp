#include "protocol/dump_line.h"

#include <charconv>

#include "base/text.h"

namespace mcring {
namespace {

std::string_view percent_decoded(std::string_view text, KeyStorage& storage) {
  std::size_t size = 0;
  for (const char* letter = text.begin(); letter != text.end();) {
    auto byte = static_cast<unsigned char>(*letter++);
    if (byte == '%') {
      if (text.end() - letter < 2 || std::from_chars(letter, letter + 2, byte, 16).ptr != letter + 2)
        return {};
      letter += 2;
    }
    if (size == storage.size()) return {};
    storage[size++] = static_cast<char>(byte);
  }
  return {storage.data(), size};
}

}  // namespace

std::optional<DumpedItem> parse_dump_line(std::string_view line, KeyStorage& storage) {
  constexpr std::string_view key_field = "key=";
  constexpr std::string_view size_field = " size=";
  if (!line.starts_with(key_field)) return std::nullopt;
  DumpedItem item{percent_decoded(take_word(line).substr(key_field.size()), storage)};
  if (item.key.empty()) return std::nullopt;
  if (const std::size_t start = line.rfind(size_field); start != std::string_view::npos) {
    line.remove_prefix(start + size_field.size());
    item.size = parse_number<std::uint32_t>(take_word(line)).value_or(0);
  }
  return item;
}

}  // namespace mcring
