// What a binary client sends, and any text from a backend in return. Only what the text parser would itself
// forward may reach a backend, and only whole packets the client.
#include <cstring>
#include <string>

#include "../unit/support/buffers.h"
#include "protocol/binary_parser.h"
#include "protocol/binary_replies.h"
#include "protocol/command_line.h"
#include "protocol/gate.h"
#include "protocol/reply.h"
#include "target.h"

namespace mcring::test {
namespace {

void check_forwarded(const Request& request) {
  const Command command = request.traits.command;
  if (!check_key(request)) return;
  const bool has_data = request.traits.bare_data;
  require(is_one_line(request.line) && has_data == (command == Command::meta_set));
  RequestStorage storage;
  Request again;
  const CommandLine line =
      parse_command_line(request.line.substr(0, request.line.size() - crlf.size()), storage, again);
  require(again.traits.command == command && again.key == request.key);
  require(line.block_size == (command == Command::meta_set ? request.data.size() + crlf.size() : 0));
}

void check_reply(const Request& request, const binary::Envelope& envelope, std::string_view from_backend) {
  const Command command = request.traits.command;
  Reply reply;
  const bool is_whole = parse_reply(from_backend, reply).status == ReplyStatus::complete;
  const bool is_local = !names_key(command) && !is_broadcast(command);
  OutputQueue output;
  write_binary_reply(envelope, command, request.key, 0,
                     Bytes::copy(is_local   ? request.line
                                 : is_whole ? reply.bytes
                                            : ""),
                     output);
  const std::string packets = drain(output);
  for (std::string_view rest = packets; !rest.empty();) {
    binary::Header header;
    require(rest.size() >= sizeof header);
    std::memcpy(&header, rest.data(), sizeof header);
    require(header.magic == binary::reply_magic && header.opaque == envelope.opaque &&
            header.opcode == envelope.opcode);
    require(rest.size() >= sizeof header + header.body_size);
    rest.remove_prefix(sizeof header + header.body_size);
  }
}

std::string parse(std::string_view wire, std::size_t step, std::string_view from_backend, bool is_locked) {
  BinaryParser parser;
  Gate gate([](std::string_view /*user*/, std::string_view /*password*/) { return false; });
  RequestStorage storage;
  std::string buffered;
  std::string result;
  for (std::size_t offset = 0; offset < wire.size(); offset += step) {
    buffered += wire.substr(offset, step);
    for (Parsed parsed{.complete = true}; parsed.complete || parsed.consumed > 0;
         buffered.erase(0, parsed.consumed)) {
      Request request;
      parsed = parser.next(buffered, {.value_size = 100}, storage, request);
      if (!parsed.complete) continue;
      if (is_locked || request.traits.command == Command::log_in) gate.screen(request, storage);
      const bool is_forwarded = request.traits.command < Command::answer;
      require(!is_locked || !is_forwarded);
      if (is_forwarded) check_forwarded(request);
      if (!request.envelope.empty()) check_reply(request, storage.envelope, from_backend);
      result.append(request.key).append(request.line);
      if (request.traits.command == Command::close) return result;
    }
  }
  return result;
}

}  // namespace

// The backend's text comes first, up to the first packet.
void fuzz(std::string_view input) {
  const std::size_t step = take_step(input);
  const std::string_view from_backend = input.substr(0, input.find(binary::request_magic));
  input.remove_prefix(from_backend.size());
  require(parse(input, step, from_backend, false) == parse(input, input.size() + 1, from_backend, false));
  parse(input, step, from_backend, true);
}

}  // namespace mcring::test
