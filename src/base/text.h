// Strict number parsing and word splitting, on views.
#pragma once

#include <charconv>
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
  while (text.starts_with(' ')) text.remove_prefix(1);
}

// Removes the next space-separated word from `text` and returns it; empty when none is left.
inline std::string_view take_word(std::string_view& text) {
  skip_spaces(text);
  const std::string_view word = text.substr(0, text.find(' '));
  text.remove_prefix(word.size());
  return word;
}

}  // namespace mcring
