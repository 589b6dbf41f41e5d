// What a binary client is told, made from what a text client would have been.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/output_queue.h"
#include "protocol/binary_packet.h"
#include "protocol/request.h"

namespace mcring {

// `command` and `key` are those of the request that the packet was turned into. `salt` is for the token.
void write_binary_reply(const binary::Envelope& envelope, Command command, std::string_view key,
                        std::uint64_t salt, Bytes text, OutputQueue& output);

}  // namespace mcring
