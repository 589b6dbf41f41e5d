// Turns one line of the text protocol into a request that is safe on a shared connection.
// Whatever is not safe, or needs no backend, becomes an answer in the words of memcached 1.6.18.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "protocol/parsing.h"
#include "protocol/request.h"

namespace mcring {

struct CommandLine {
  Request& request;            // For a retrieval, `key` holds all the keys and no outer space.
  std::size_t block_size = 0;  // The data that follows, with its CRLF. Set for a refused line too.
  bool overwrites = false;     // memcached drops the old value if it refuses the new one as too large.
  std::string_view written_key;
  bool base64 = false;

  // Makes this a request that only gives `reply`, unless the client said noreply.
  void answer(std::string_view reply) {
    request.traits.command = Command::answer;
    request.line = request.traits.silence == Silence::noreply ? std::string_view{} : reply;
  }
};

// `line` comes without its line ending.
[[nodiscard]] CommandLine parse_command_line(std::string_view line, RequestStorage& storage, Request& out);

}  // namespace mcring
