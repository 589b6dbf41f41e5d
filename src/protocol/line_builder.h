// Assembles one line for a backend, in place.
#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <cstring>
#include <string_view>

#include "protocol/request.h"

namespace mcring {

class LineBuilder {
 public:
  void start(std::string_view verb) {
    size_ = 0;
    append(verb);
  }

  void append(std::string_view text) {
    if (size_ + text.size() <= text_.size()) std::memcpy(text_.data() + size_, text.data(), text.size());
    size_ += text.size();
  }

  void add(std::string_view word) {
    append(" ");
    append(word);
  }

  void add(std::integral auto number) {
    std::array<char, 24> digits;
    add({digits.begin(), std::to_chars(digits.begin(), digits.end(), number).ptr});
  }

  // The line with its CRLF, or nothing if a backend would not take one so long.
  [[nodiscard]] std::string_view finish() {
    append(crlf);
    return {text_.data(), size_ <= text_.size() ? size_ : 0};
  }

 private:
  std::array<char, max_backend_line> text_;
  std::size_t size_ = 0;
};

}  // namespace mcring
