// CAS tokens. Every memcached counts them up from 1, so a token from a key's old owner would often fit
// at its new one. Each backend's tokens therefore have a salt added, which is taken off on their way back.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/bytes.h"
#include "base/output_queue.h"
#include "protocol/line_builder.h"
#include "protocol/reply.h"
#include "protocol/request.h"

namespace mcring {

// How much longer a line can get: two tokens at most are changed, to 20 digits at most.
inline constexpr std::size_t max_token_growth = 40;

// `line` is a request that gives a token.
[[nodiscard]] LineBuilder without_salt(Command command, std::string_view line, std::uint64_t salt);

// The same request, but comparing with `replacement` if it compared with `token`.
[[nodiscard]] LineBuilder with_token_replaced(Command command, std::string_view line, std::uint64_t token,
                                              std::uint64_t replacement);

// `reply` answers a request for `key` that wants a token.
[[nodiscard]] Bytes with_salt(const Reply& reply, std::string_view key, std::uint64_t salt);

// The same, for the text of a reply that goes to a client. A large value is not copied.
void write_with_salt(Bytes text, std::string_view key, std::uint64_t salt, OutputQueue& output);

}  // namespace mcring
