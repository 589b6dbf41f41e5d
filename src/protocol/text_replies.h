// What a text client is told, where that is not simply what the backend said.
#pragma once

#include <string_view>

#include "base/bytes.h"
#include "protocol/reply.h"
#include "protocol/request.h"

namespace mcring {

inline constexpr std::string_view end_of_values = "END\r\n";
inline constexpr std::string_view backend_unavailable = "SERVER_ERROR backend unavailable\r\n";

inline constexpr std::string_view key_is_reserved =
    "CLIENT_ERROR keys that start with mcring: are reserved\r\n";

// Whether the client asked not to hear a reply of this kind.
[[nodiscard]] inline bool is_silenced(const RequestTraits& traits, ReplyKind kind) {
  if (traits.silence != Silence::quiet) return traits.silence == Silence::noreply;
  if (traits.command == Command::meta_get) return kind == ReplyKind::meta_miss;
  return kind == ReplyKind::meta_done || kind == ReplyKind::meta_value;
}

// The reply to a request that no backend answered: a read misses, and a write draws `error`.
// `line` is the request as it went, or would have gone, to the backend.
[[nodiscard]] Bytes reply_without_backend(const RequestTraits& traits, std::string_view line,
                                          std::string_view error);

}  // namespace mcring
