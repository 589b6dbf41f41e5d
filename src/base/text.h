// Strict number parsing and word splitting, on views.
#pragma once

#include <algorithm>
#include <charconv>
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

// For text of a key's usual size, for which a call of memcpy costs several times the copy.
inline void copy_short(std::string_view text, char* to) {
  constexpr std::size_t piece = 16;
  if (text.size() < piece || text.size() > 3 * piece) {
    text.copy(to, text.size());
    return;
  }
  const auto copy_piece = [&](std::size_t at) { std::memcpy(to + at, text.data() + at, piece); };
  copy_piece(0);
  copy_piece((text.size() - piece) / 2);
  copy_piece(text.size() - piece);
}

// Removes the next space-separated word from `text` and returns it; empty when none is left.
[[gnu::always_inline]] inline std::string_view take_word(std::string_view& text) {
  skip_spaces(text);
  const std::string_view word(text.data(), std::min(text.find(' '), text.size()));
  text.remove_prefix(word.size());
  return word;
}

}  // namespace mcring
