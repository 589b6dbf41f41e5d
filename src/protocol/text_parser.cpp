#include "protocol/text_parser.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace mcring {
namespace {

bool too_long(std::string_view line, const Limits& limits) {
  if (line.size() <= limits.other_line) return false;
  std::string_view start = line.substr(0, limits.other_line);
  const std::string_view verb = take_word(start);
  const bool retrieval = verb == "get" || verb == "gets" || verb == "gat" || verb == "gats";
  return !retrieval || line.size() > limits.retrieval_line;
}

bool has_too_many(std::string_view keys, const Limits& limits) {
  if (keys.size() < 2 * limits.keys) return false;
  std::size_t count = 0;
  while (!take_word(keys).empty()) ++count;
  return count > limits.keys;
}

Parsed hang_up(std::string_view last_words, Request& out) {
  out = {};
  out.traits.command = Command::close;
  out.line = last_words;
  return {.complete = true};
}

}  // namespace

Parsed TextParser::next_key(std::string_view input, std::string_view key, Request& out) {
  const auto taken = static_cast<std::size_t>(key.end() - input.begin());
  keys_left_ -= taken;
  if (keys_left_ == 0) retrieval_.last_part = true;
  out = {retrieval_, key, {}, {}};
  return {.complete = true, .consumed = taken + (keys_left_ == 0 ? line_tail_ : 0)};
}

Parsed TextParser::next_command(std::string_view input, const Limits& limits, RequestStorage& storage,
                                Request& out) {
  if (input.empty()) return {};
  if (to_skip_ > 0) {
    const std::size_t skipped = std::min(to_skip_, input.size());
    to_skip_ -= skipped;
    return {.consumed = skipped};
  }

  const std::size_t newline = input.find('\n', searched_);
  std::string_view line = input.substr(0, newline);
  if (too_long(line, limits)) return hang_up("CLIENT_ERROR line too long\r\n", out);
  searched_ = newline == std::string_view::npos ? input.size() : 0;
  if (newline == std::string_view::npos) {
    return out_of_memory_ ? hang_up("SERVER_ERROR out of memory reading request\r\n", out) : Parsed{};
  }
  const std::size_t line_size = newline + 1;
  if (line.ends_with('\r')) line.remove_suffix(1);

  CommandLine command = parse_command_line(line, storage, out);
  if (is_retrieval(out.traits.command) && has_too_many(out.key, limits))
    command.answer("CLIENT_ERROR too many keys\r\n");
  if (is_retrieval(out.traits.command)) return start_retrieval(input.substr(0, line_size), out);
  if (command.block_size > 0 && out.traits.command != Command::answer) {
    const bool fits = command.block_size - crlf.size() <= limits.value_size && !out_of_memory_;
    return fits ? finish_store(input, line_size, command) : refuse_value(line_size, command, storage);
  }
  to_skip_ = command.block_size;
  return {.complete = true, .consumed = line_size};
}

Parsed TextParser::start_retrieval(std::string_view line, Request& out) {
  const auto before_keys = static_cast<std::size_t>(out.key.data() - line.data());
  retrieval_ = out.traits;
  retrieval_.last_part = false;
  keys_left_ = out.key.size();
  line_tail_ = line.size() - before_keys - keys_left_;
  const std::string_view all = out.key;
  std::string_view rest = all;
  return {.complete = true, .consumed = before_keys + next_key(all, take_word(rest), out).consumed};
}

// A backend holds back earlier replies while it waits for data, so only whole values go out.
Parsed TextParser::finish_store(std::string_view input, std::size_t line_size, CommandLine& command) {
  old_value_erased_ = false;  // A reload can raise the limit between the two steps of a refusal.
  const std::size_t size = line_size + command.block_size;
  if (input.size() < size) return {.expected = size};
  command.request.data = input.substr(line_size, command.block_size);
  if (!command.request.data.ends_with(crlf)) command.answer("CLIENT_ERROR bad data chunk\r\n");
  return {.complete = true, .consumed = size};
}

// Two requests come of a value that was meant to replace another: a silent delete, and then the error.
Parsed TextParser::refuse_value(std::size_t line_size, CommandLine& command, RequestStorage& storage) {
  if (command.overwrites && !old_value_erased_) {
    old_value_erased_ = true;
    const bool meta = command.request.traits.command == Command::meta_set;
    storage.line.start(meta ? "md" : "delete");
    storage.line.add(command.written_key);
    if (!meta || command.base64) storage.line.add(meta ? "b" : "0");
    command.request.traits = {.command = meta ? Command::meta_delete : Command::erase,
                              .silence = Silence::noreply};
    command.request.line = storage.line.finish();
    return {.complete = true};
  }
  old_value_erased_ = false;
  to_skip_ = command.block_size;
  command.answer(std::exchange(out_of_memory_, false) ? "SERVER_ERROR out of memory storing object\r\n"
                                                      : "SERVER_ERROR object too large for cache\r\n");
  return {.complete = true, .consumed = line_size};
}

}  // namespace mcring
