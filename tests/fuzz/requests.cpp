// What a client sends. Only whole, single commands may reach a backend, however the stream is cut.
#include <string>

#include "protocol/effects.h"
#include "protocol/gate.h"
#include "protocol/renaming.h"
#include "protocol/text_parser.h"
#include "protocol/text_replies.h"
#include "protocol/tokens.h"
#include "target.h"

namespace mcring::test {
namespace {

void check_forwarded(const Request& request) {
  const Command command = request.traits.command;
  if (!check_key(request)) return;
  require(is_one_line(request.line) && request.line.size() <= max_backend_line);
  require(request.data.ends_with(crlf) == (command == Command::store || command == Command::meta_set));
  require(!overwrites(request.traits, request.line) || outdates_value(request.traits, request.line));
  const Bytes miss = reply_without_backend(request.traits, request.line, backend_unavailable);
  require(miss.view.empty() || is_one_line(miss.view));
  if (request.traits.gives_token)
    require(is_one_line(without_salt(command, request.line, 1ULL << 51U).finish()));
  if (!names_key(command) || !can_rename(request.line)) return;

  LineBuilder line;
  const std::string_view other = renamed(request, "other", line).line;
  RequestStorage storage;
  Request again;
  require(is_one_line(other));
  static_cast<void>(parse_command_line(other.substr(0, other.size() - crlf.size()), storage, again));
  require(again.key == "other");
}

void check_locked_out(Request request, RequestStorage& storage) {
  Gate([](std::string_view /*user*/, std::string_view /*password*/) {
    return false;
  }).screen(request, storage);
  require(request.traits.command == Command::answer || request.traits.command == Command::close);
}

std::string parse(std::string_view wire, std::size_t step, bool out_of_memory = false) {
  constexpr Limits limits{.value_size = 100, .retrieval_line = 3500, .other_line = 2500, .keys = 50};
  TextParser parser;
  RequestStorage storage;
  std::string buffered;
  std::string result;
  for (std::size_t offset = 0; offset < wire.size(); offset += step) {
    buffered += wire.substr(offset, step);
    for (Parsed parsed{.complete = true}; parsed.complete || parsed.consumed > 0;) {
      Request request;
      parsed = parser.next(buffered, limits, storage, request);
      if (parsed.complete) check_locked_out(request, storage);
      if (parsed.complete && request.traits.command == Command::close) return result;
      if (parsed.complete && request.traits.command != Command::answer) check_forwarded(request);
      if (parsed.complete) result.append(is_retrieval(request.traits.command) ? request.key : request.line);
      buffered.erase(0, parsed.consumed);
    }
    if (out_of_memory && buffered.size() > 20) parser.refuse_for_memory();
  }
  return result;
}

}  // namespace

void fuzz(std::string_view input) {
  const std::size_t step = take_step(input);
  require(parse(input, step) == parse(input, input.size() + 1));
  parse(input, step, true);
}

}  // namespace mcring::test
