#include "protocol/base64_key.h"

#include <algorithm>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <cstdint>

namespace mcring {
namespace {

constexpr std::uint8_t foreign = 0xff;

constexpr std::array<std::uint8_t, 256> digit_values = [] {
  constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::array<std::uint8_t, 256> values{};
  values.fill(foreign);
  for (std::size_t value = 0; value < alphabet.size(); ++value) {
    values[static_cast<unsigned char>(alphabet[value])] = static_cast<std::uint8_t>(value);
  }
  values['='] = 0;
  return values;
}();

std::uint8_t value_of(char digit) {
  return digit_values[static_cast<unsigned char>(digit)];
}

bool is_digit(char letter) {
  return value_of(letter) != foreign;
}

}  // namespace

std::string_view decode_base64_key(std::string_view text, KeyStorage& storage) {
  if (std::count_if(text.begin(), text.end(), is_digit) % 4 != 0) return {};
  std::size_t size = 0;
  std::size_t digits = 0;
  std::size_t padding = 0;
  std::uint32_t group = 0;
  for (const char letter : text) {
    if (!is_digit(letter)) continue;
    group = (group << 6U) | value_of(letter);
    padding += letter == '=' ? 1 : 0;
    if (++digits % 4 != 0) continue;
    if (padding > 2 || size + 3 - padding > storage.size()) return {};
    for (std::size_t byte = 0; byte < 3 - padding; ++byte) {
      storage[size++] = static_cast<char>(group >> (16 - 8 * byte));
    }
    if (padding > 0) break;
  }
  return {storage.data(), size};
}

std::string encode_base64_key(std::string_view key) {
  namespace iterators = boost::archive::iterators;
  using Digits = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  return std::string(Digits(key.begin()), Digits(key.end())).append((3 - key.size() % 3) % 3, '=');
}

bool needs_base64(std::string_view key) {
  return std::ranges::any_of(key,
                             [](char letter) { return letter == ' ' || letter == '\n' || letter == '\0'; });
}

}  // namespace mcring
