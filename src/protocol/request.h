// What a client asks for, in the form that every codec yields and every backend understands.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace mcring {

inline constexpr std::size_t max_key_size = 250;
// memcached may close the connection on a longer line, unless it is a `get` or `gets`.
inline constexpr std::size_t max_backend_line = 2048;
inline constexpr std::string_view crlf = "\r\n";

enum class Command : std::uint8_t {
  // Retrievals. A request names one key; a multi-get is a run of them.
  get,
  gets,
  gat,
  gats,
  // Other commands for the owner of one key.
  store,       // set, add, replace, append, prepend, cas
  arithmetic,  // incr, decr
  touch,
  erase,  // delete
  meta_get,
  meta_set,
  meta_delete,
  meta_arithmetic,
  meta_debug,
  // Commands for every backend.
  flush_all,
  stats,
  // No backend is asked.
  answer,  // Give `line` to the client.
  close,   // The same, and then hang up.
  log_in,  // SASL, with the mechanism as `key`.
  move,    // From mcring itself, to a plan.
};

inline constexpr std::size_t retrieval_count = static_cast<std::size_t>(Command::gats) + 1;

[[nodiscard]] constexpr bool is_retrieval(Command command) {
  return command <= Command::gats;
}

[[nodiscard]] constexpr bool names_key(Command command) {
  return command <= Command::meta_debug;
}

[[nodiscard]] constexpr bool is_broadcast(Command command) {
  return command == Command::flush_all || command == Command::stats;
}

// Whether the reply can be as large as a stored value.
[[nodiscard]] constexpr bool fetches_value(Command command) {
  return is_retrieval(command) || command == Command::meta_get;
}

// Which replies the client does not want. Backends always give one.
enum class Silence : std::uint8_t {
  none,
  quiet,    // The meta flag `q`: the unsurprising reply.
  noreply,  // Every reply, errors too.
};

// Whether a meta request carries the flag `k`, which lets the reply be checked.
enum class KeyEcho : std::uint8_t { none, asked, added };

// What has to be remembered of a request to make sense of its reply.
struct RequestTraits {
  Command command = Command::answer;
  Silence silence = Silence::none;
  KeyEcho key_echo = KeyEcho::none;
  bool last_part = true;           // False while more of the same multi-get or broadcast follows.
  bool repeatable = false;         // A read that changes nothing.
  bool multiline_key : 1 = false;  // Its key came as base64 and holds a line feed.
  bool bare_data : 1 = false;      // Its data lacks the CRLF.
  bool gives_token = false;        // Its line holds a CAS token.
  bool wants_token = false;        // Its reply can hold one.
  std::int32_t expiry = 0;         // For gat and gats; the delay of flush_all.
};

// Whether it leaves the key as it is.
[[nodiscard]] constexpr bool is_read(const RequestTraits& traits) {
  return traits.repeatable || traits.command == Command::meta_debug;
}

struct Request {
  RequestTraits traits;
  std::string_view key;       // Decoded, if it came as base64.
  std::string_view line;      // For the backend, with CRLF; draws exactly one reply. Empty for retrievals.
  std::string_view data;      // The block that follows the line, with CRLF.
  std::string_view envelope;  // The bytes of an Envelope, if it came in the binary protocol.
};

}  // namespace mcring
