// Strict number parsing and word splitting, on views.
#pragma once

#include <algorithm>
#include <bit>
#include <boost/endian/conversion.hpp>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

namespace mcring {

// The whole of `text` as a decimal number: no spaces, no '+', nothing after it.
template <typename Number>
[[nodiscard]] std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return value;
}

inline void skip_spaces(std::string_view& text) {
  while (!text.empty() && text.front() == ' ') text.remove_prefix(1);
}

// The bytes before the first space. Words are too short for a call of memchr to pay.
[[nodiscard]] inline std::size_t word_size(std::string_view text) {
  constexpr std::uint64_t each_byte = 0x0101010101010101;
  std::size_t size = 0;
  for (; size + 8 <= text.size(); size += 8) {
    const auto* const bytes = reinterpret_cast<const unsigned char*>(text.data() + size);
    const std::uint64_t zero_at_space = boost::endian::load_little_u64(bytes) ^ (each_byte * ' ');
    const std::uint64_t spaces = (zero_at_space - each_byte) & ~zero_at_space & (each_byte * 0x80);
    if (spaces != 0) return size + static_cast<std::size_t>(std::countr_zero(spaces)) / 8;
  }
  while (size < text.size() && text[size] != ' ') ++size;
  return size;
}

// For text of a key's usual size, for which a call of memcpy costs several times the copy.
inline void copy_short(std::string_view text, char* to) {
  constexpr std::size_t piece = 16;
  if (text.size() < piece || text.size() > 3 * piece) {
    text.copy(to, text.size());
    return;
  }
  for (const std::size_t at : {std::size_t{0}, (text.size() - piece) / 2, text.size() - piece})
    std::memcpy(to + at, text.data() + at, piece);
}

// Removes the next space-separated word from `text` and returns it; empty when none is left.
[[gnu::always_inline]] inline std::string_view take_word(std::string_view& text) {
  skip_spaces(text);
  const std::string_view word(text.data(), word_size(text));
  text.remove_prefix(word.size());
  return word;
}

// The same, for a word that is usually long.
[[gnu::always_inline]] inline std::string_view take_key(std::string_view& text) {
  skip_spaces(text);
  const std::string_view word(text.data(), std::min(text.find(' '), text.size()));
  text.remove_prefix(word.size());
  return word;
}

}  // namespace mcring
