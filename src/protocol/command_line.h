// Turns one line of the text protocol into a request that is safe on a shared connection.
// Whatever is not safe, or needs no backend, becomes an answer in the words of memcached 1.6.18.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "protocol/base64_key.h"
#include "protocol/line_builder.h"
#include "protocol/request.h"

namespace mcring {

// Clients reject versions that do not look like memcached's, so this names the dialect, not mcring.
inline constexpr std::string_view memcached_version = "1.6.18";

// Where the views of a request point when they do not point into the input.
struct RequestStorage {
  LineBuilder line;
  KeyStorage key;
};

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
