#include "protocol/meta_line.h"

#include "protocol/fields.h"

namespace mcring {
namespace {

constexpr std::size_t max_fields = 18;  // The key, the length of an `ms`, and the flags.

bool is_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

// md and ma have one complaint for every fault in their flags.
std::string_view flag_error(Command command, std::string_view specific) {
  const bool terse = command == Command::meta_delete || command == Command::meta_arithmetic;
  return terse ? "CLIENT_ERROR invalid or duplicate flag\r\n" : specific;
}

// Copies the flags, less `q`, and notes those that matter here. Backends judge the other letters.
// Returns a complaint or nothing.
std::string_view copy_flags(const Fields& fields, std::size_t first, LineBuilder& line, CommandLine& parsed) {
  RequestTraits& traits = parsed.request.traits;
  for (std::size_t index = first; index < fields.size(); ++index) {
    const char letter = fields[index].front();
    if (!is_letter(letter)) return "CLIENT_ERROR invalid flag\r\n";
    if (letter == 'q') {
      if (traits.silence == Silence::quiet) return "CLIENT_ERROR duplicate flag\r\n";
      traits.silence = Silence::quiet;
      continue;
    }
    if (letter == 'b') parsed.base64 = true;
    if (letter == 'k') traits.key_echo = KeyEcho::asked;
    if (letter == 'N' || letter == 'R' || letter == 'T') traits.repeatable = false;
    line.add(fields[index]);
  }
  return {};
}

// Only mg and ma return data, so only their replies must prove whose it is.
void require_key_echo(const Fields& fields, LineBuilder& line, RequestTraits& traits) {
  if (traits.command != Command::meta_get && traits.command != Command::meta_arithmetic) {
    traits.key_echo = KeyEcho::none;
  } else if (traits.key_echo == KeyEcho::none && fields.size() < max_fields) {
    traits.key_echo = KeyEcho::added;
    line.add("k");
  }
}

// Returns a complaint or nothing.
std::string_view build_line(const Fields& fields, RequestStorage& storage, CommandLine& parsed) {
  RequestTraits& traits = parsed.request.traits;
  const Command command = traits.command;
  const bool stores = command == Command::meta_set;
  if (fields.size() == 0) return command == Command::meta_debug ? bad_format : unknown_command;
  if (fields[0].size() > max_key_size || (stores && parsed.block_size == 0)) return bad_format;
  storage.line.add(fields[0]);

  if (command == Command::meta_debug) {
    parsed.base64 = fields[1] == "b";
    if (parsed.base64) storage.line.add("b");
    return {};
  }
  if (fields.size() > max_fields) {
    return command == Command::meta_get ? "CLIENT_ERROR options flags are too long\r\n"
                                        : "CLIENT_ERROR options flags too long\r\n";
  }
  if (stores) storage.line.add(parsed.block_size - crlf.size());
  const std::string_view complaint = copy_flags(fields, stores ? 2 : 1, storage.line, parsed);
  if (!complaint.empty()) return flag_error(command, complaint);
  require_key_echo(fields, storage.line, traits);
  return {};
}

}  // namespace

void parse_meta_line(Command command, std::string_view verb, std::string_view arguments,
                     RequestStorage& storage, CommandLine& parsed) {
  const Fields fields(arguments);
  Request& request = parsed.request;
  request.traits.command = command;
  request.traits.repeatable = command == Command::meta_get;
  parsed.written_key = fields[0];
  if (command == Command::meta_set) {
    parsed.block_size = parse_block_size(fields[1]);
    parsed.overwrites = true;
  }

  storage.line.start(verb);
  const std::string_view complaint = build_line(fields, storage, parsed);
  if (!complaint.empty()) return parsed.answer(complaint);

  request.key = parsed.base64 ? decode_base64_key(fields[0], storage.key) : fields[0];
  if (request.key.empty()) {
    return parsed.answer(command == Command::meta_debug
                             ? bad_format
                             : flag_error(command, "CLIENT_ERROR error decoding key\r\n"));
  }
  request.line = storage.line.finish();
  if (request.line.empty()) parsed.answer(bad_format);
}

}  // namespace mcring
