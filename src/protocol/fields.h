// The pieces that the classic and the meta grammar are built from.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "base/text.h"
#include "protocol/request.h"

namespace mcring {

inline constexpr std::string_view no_such_command = "ERROR\r\n";
inline constexpr std::string_view bad_format = "CLIENT_ERROR bad command line format\r\n";

// The words after a classic verb. No valid command but a retrieval has as many as fit.
class Fields {
 public:
  explicit Fields(std::string_view text) {
    for (skip_spaces(text); !text.empty() && size_ < words_.size(); skip_spaces(text)) {
      const std::string_view word = take_word(text);
      words_[size_++] = {word.data(), word.size()};
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::string_view operator[](std::size_t index) const {
    return index < size_ ? std::string_view{words_[index].data, words_[index].size} : std::string_view{};
  }
  [[nodiscard]] std::string_view last() const { return (*this)[size_ - 1]; }

 private:
  struct Word {  // Unlike a string_view it needs no initialising, which would cost more than the split.
    const char* data;
    std::size_t size;
  };

  std::array<Word, 7> words_;
  std::size_t size_ = 0;
};

// The size of a data block with its CRLF, or 0 if `length` is not one that memcached accepts.
[[nodiscard]] inline std::size_t parse_block_size(std::string_view length) {
  const auto size = parse_number<std::uint32_t>(length);
  return size && *size <= std::numeric_limits<std::int32_t>::max() - crlf.size() ? *size + crlf.size() : 0;
}

}  // namespace mcring
