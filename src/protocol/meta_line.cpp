#include "protocol/meta_line.h"

#include "protocol/fields.h"
#include "protocol/tokens.h"

namespace mcring {
namespace {

constexpr std::size_t max_flags = 17;  // One fewer for `ms`, whose length counts too.

// What matters here of a command's flags. Backends judge the rest.
struct Flags {
  std::size_t count = 0;
  std::uint64_t letters = 0;
  std::string_view quiet;  // The flag `q`, where it stands.
  std::string_view complaint;

  static constexpr std::uint64_t bit(char letter) {
    return std::uint64_t{1} << static_cast<unsigned>(letter - 'A');
  }
  [[nodiscard]] bool has(char letter) const { return (letters & bit(letter)) != 0; }
};

bool is_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

// `text` is empty or starts with a space.
Flags scan_flags(std::string_view text) {
  Flags flags;
  for (std::size_t index = 1; index < text.size(); ++index) {
    const char letter = text[index];
    if (text[index - 1] != ' ' || letter == ' ') continue;
    ++flags.count;
    if (!is_letter(letter)) {
      flags.complaint = "CLIENT_ERROR invalid flag\r\n";
      continue;
    }
    if (letter == 'q') {
      if (flags.has('q')) flags.complaint = "CLIENT_ERROR duplicate flag\r\n";
      flags.quiet = text.substr(index, text.find(' ', index) - index);
    }
    flags.letters |= Flags::bit(letter);
  }
  return flags;
}

// md and ma have one complaint for every fault in their flags, and me has another.
std::string_view flag_error(Command command, std::string_view specific) {
  if (command == Command::meta_debug) return bad_format;
  const bool terse = command == Command::meta_delete || command == Command::meta_arithmetic;
  return terse ? "CLIENT_ERROR invalid or duplicate flag\r\n" : specific;
}

// Copies the flags, less `q`. Returns a complaint or nothing.
std::string_view add_flags(std::string_view text, LineBuilder& line, CommandLine& parsed) {
  RequestTraits& traits = parsed.request.traits;
  const Command command = traits.command;
  const Flags flags = scan_flags(text);
  if (flags.count > (command == Command::meta_set ? max_flags - 1 : max_flags)) {
    return command == Command::meta_get ? "CLIENT_ERROR options flags are too long\r\n"
                                        : "CLIENT_ERROR options flags too long\r\n";
  }
  if (!flags.complaint.empty()) return flag_error(command, flags.complaint);

  if (flags.has('q')) {
    traits.silence = Silence::quiet;
    line.append({text.begin(), flags.quiet.begin() - 1});
    text = {flags.quiet.end(), text.end()};
  }
  line.append(text);
  parsed.base64 = flags.has('b');
  traits.gives_token = flags.has('C') || flags.has('E');
  traits.wants_token = flags.has('c');
  traits.repeatable = command == Command::meta_get && !flags.has('N') && !flags.has('R') && !flags.has('T');

  // Only mg and ma return data, so only their replies must prove whose it is.
  if (command != Command::meta_get && command != Command::meta_arithmetic) return {};
  if (flags.has('k')) {
    traits.key_echo = KeyEcho::asked;
  } else if (flags.count < max_flags) {
    traits.key_echo = KeyEcho::added;
    line.append(" k");
  }
  return {};
}

}  // namespace

[[gnu::flatten]] void parse_meta_line(Command command, std::string_view verb, std::string_view arguments,
                                      RequestStorage& storage, CommandLine& parsed) {
  Request& request = parsed.request;
  request.traits.command = command;
  const std::string_view key = parsed.written_key = take_word(arguments);
  if (key.empty()) return parsed.answer(command == Command::meta_debug ? bad_format : no_such_command);
  storage.line.start(verb);
  storage.line.add(key);

  if (command == Command::meta_set) {
    parsed.overwrites = true;
    parsed.block_size = parse_block_size(take_word(arguments));
    if (parsed.block_size == 0) return parsed.answer(bad_format);
    storage.line.add(parsed.block_size - crlf.size());
  }
  if (key.size() > max_key_size) return parsed.answer(bad_format);

  if (command == Command::meta_debug) {
    request.traits.wants_token = true;
    parsed.base64 = take_word(arguments) == "b";
    if (parsed.base64) storage.line.add("b");
  } else if (const std::string_view complaint = add_flags(arguments, storage.line, parsed);
             !complaint.empty()) {
    return parsed.answer(complaint);
  }

  request.key = parsed.base64 ? decode_base64_key(key, storage.key) : key;
  if (request.key.empty()) return parsed.answer(flag_error(command, "CLIENT_ERROR error decoding key\r\n"));
  request.traits.multiline_key = parsed.base64 && request.key.contains('\n');
  request.line = storage.line.finish();
  const std::size_t growth = request.traits.gives_token ? max_token_growth : 0;
  if (request.line.empty() || request.line.size() + growth > max_backend_line) parsed.answer(bad_format);
}

std::string_view flags_of(std::string_view line) {
  line.remove_suffix(crlf.size());
  take_word(line);
  take_word(line);
  return line;
}

std::string_view flag_of(std::string_view line, char letter) {
  for (std::string_view rest = flags_of(line); !rest.empty();) {
    if (const std::string_view flag = take_word(rest); flag.starts_with(letter)) return flag;
  }
  return {};
}

}  // namespace mcring
