#include "base/printable.h"

#include <fmt/core.h>

#include <boost/locale/encoding_utf.hpp>
#include <cctype>

namespace mcring {

bool is_control(char letter) {
  return std::iscntrl(static_cast<unsigned char>(letter)) != 0;
}

bool is_utf8(std::string_view text) {
  return boost::locale::conv::utf_to_utf<char>(text.begin(), text.end()) ==
         text;  // It skips what is invalid.
}

std::string printable(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    if (is_control(letter)) {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(letter));
    } else {
      result += letter;
    }
  }
  return result;
}

std::string quote(std::string_view text) {
  constexpr std::size_t shown = 80;
  return "'" + printable(text.substr(0, shown)) + (text.size() > shown ? "...'" : "'");
}

}  // namespace mcring
