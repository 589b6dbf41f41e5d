// Cuts a client's byte stream into requests. One per connection; it holds no bytes itself.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/text.h"
#include "protocol/command_line.h"
#include "protocol/request.h"

namespace mcring {

class TextParser {
 public:
  // `input` starts at the first byte not yet consumed. Views in `out` point into it or into `storage`.
  // A multi-get yields one request per key, so the caller can pause in the middle of one.
  [[nodiscard]] Parsed next(std::string_view input, const Limits& limits, RequestStorage& storage,
                            Request& out) {
    std::string_view keys = keys_left(input);
    return keys.empty() ? next_command(input, limits, storage, out) : next_key(input, take_word(keys), out);
  }

  // The keys of the multi-get under way that have not been yielded, for a caller that looks ahead.
  [[nodiscard]] std::string_view keys_left(std::string_view input) const {
    return {input.data(), keys_left_};
  }
  // The same as next(), if `key` is the first of those.
  [[nodiscard]] Parsed next_key(std::string_view input, std::string_view key, Request& out);

  // Refuses the request at the front, which must be incomplete.
  void refuse_for_memory() { out_of_memory_ = true; }

 private:
  Parsed next_command(std::string_view input, const Limits& limits, RequestStorage& storage, Request& out);
  Parsed start_retrieval(std::string_view line, Request& out);
  Parsed finish_store(std::string_view input, std::size_t line_size, CommandLine& command);
  Parsed refuse_value(std::size_t line_size, CommandLine& command, RequestStorage& storage);

  RequestTraits retrieval_;        // Of the multi-get under way.
  std::size_t keys_left_ = 0;      // Bytes up to the end of its last key.
  std::size_t line_tail_ = 0;      // Bytes from there to the next line.
  std::size_t searched_ = 0;       // Bytes known to hold no line ending.
  std::size_t to_skip_ = 0;        // What is left of a refused data block.
  bool old_value_erased_ = false;  // The line at the front is too large, and has had its first effect.
  bool out_of_memory_ = false;
};

}  // namespace mcring
