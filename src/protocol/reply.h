// What a backend says, and whether it can be the reply to a given request.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "protocol/request.h"

namespace mcring {

enum class ReplyKind : std::uint8_t {
  value,  // VALUE, with its data
  end,
  stored,
  not_stored,
  exists,
  not_found,
  deleted,
  touched,
  number,
  meta_value,  // VA, with its data
  meta_done,   // HD
  meta_miss,   // EN
  meta_not_stored,
  meta_exists,
  meta_not_found,
  meta_debug,
  stats,  // Every STAT line up to and including END.
  ok,     // OK or RESET
  version,
  error,  // CLIENT_ERROR or SERVER_ERROR
  unknown_command,
};

[[nodiscard]] constexpr bool is_error(ReplyKind kind) {
  return kind == ReplyKind::error || kind == ReplyKind::unknown_command;
}

struct Reply {
  ReplyKind kind = ReplyKind::end;
  std::string_view bytes;  // All of it.
  std::string_view line;   // The first line, without its CRLF.
  std::string_view key;    // Of a VALUE.
};

enum class ReplyStatus : std::uint8_t { complete, need_more, malformed };

struct ParsedReply {
  ReplyStatus status;
  std::size_t expected = 0;  // The size of an incomplete reply, if it is known.
};

// Views in `out` point into `input`. `multiline_key` is the key of the request, if that holds a line feed:
// memcached echoes a key raw, and not as base64, when it has created or resized the item itself.
[[nodiscard]] ParsedReply parse_reply(std::string_view input, Reply& out,
                                      std::string_view multiline_key = {});

// False means that the connection is out of step. Retrievals are matched by key instead.
[[nodiscard]] bool can_answer(const Reply& reply, Command command);

struct EchoedKey {
  std::string_view flags;  // " kKEY" or " kKEY b", within the line; empty if the reply has none.
  bool matches = false;
};

// Finds the flag `k` in a meta reply. It may come raw or as base64, however the request wrote it.
[[nodiscard]] EchoedKey find_echoed_key(std::string_view line, std::string_view key);

// The flag of a meta reply that starts with `letter`, as a view into `line`; empty if there is none.
[[nodiscard]] std::string_view find_flag(std::string_view line, std::string_view key, char letter);

}  // namespace mcring
