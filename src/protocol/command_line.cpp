#include "protocol/command_line.h"

#include <algorithm>
#include <array>

#include "protocol/fields.h"
#include "protocol/meta_line.h"
#include "protocol/pool_reply.h"

namespace mcring {
namespace {

constexpr std::string_view bad_expiry = "CLIENT_ERROR invalid exptime argument\r\n";

// One line being parsed.
struct Context {
  Command command;
  std::string_view verb;
  std::string_view arguments;
  RequestStorage& storage;
  CommandLine& parsed;

  void note_noreply(const Fields& fields) const {
    if (fields.last() == "noreply") parsed.request.traits.silence = Silence::noreply;
  }

  template <typename... Words>
  void forward(std::string_view key, Words... words) const {
    storage.line.start(verb);
    if (!key.empty()) storage.line.add(key);
    (storage.line.add(words), ...);
    parsed.request.traits.command = command;
    parsed.request.key = parsed.written_key = key;
    parsed.request.line = storage.line.finish();
  }
};

// memcached wraps expiry at 32 bits, and clients rely on it: pylibmc writes -1 as 4294967295.
std::optional<std::int32_t> parse_expiry(std::string_view text) {
  const auto wide = parse_number<std::int64_t>(text);
  return wide ? std::optional{static_cast<std::int32_t>(*wide)} : std::nullopt;
}

bool has_long_key(std::string_view keys) {
  while (keys.size() > max_key_size) {
    const std::size_t space = keys.rfind(' ', max_key_size);
    if (space == std::string_view::npos) return true;
    keys.remove_prefix(space + 1);
  }
  return false;
}

void parse_retrieval(const Context& context) {
  CommandLine& parsed = context.parsed;
  RequestTraits& traits = parsed.request.traits;
  std::string_view keys = context.arguments;
  while (keys.ends_with(' ')) keys.remove_suffix(1);
  if (keys.empty()) return parsed.answer(no_such_command);

  traits.repeatable = context.command == Command::get || context.command == Command::gets;
  traits.wants_token = context.command == Command::gets || context.command == Command::gats;
  if (!traits.repeatable) {
    const auto expiry = parse_expiry(take_word(keys));
    if (!expiry) return parsed.answer(bad_expiry);
    if (keys.empty()) return parsed.answer("END\r\n");
    traits.expiry = *expiry;
  }
  skip_spaces(keys);
  if (has_long_key(keys)) return parsed.answer(bad_format);
  traits.command = context.command;
  parsed.request.key = keys;
}

void parse_store(const Context& context) {
  CommandLine& parsed = context.parsed;
  const Fields fields(context.arguments);
  const bool compares = context.verb == "cas";
  const std::size_t required = compares ? 5 : 4;
  parsed.block_size = parse_block_size(fields[3]);
  parsed.overwrites = context.verb == "set";
  if (fields.size() < required || fields.size() > required + 1) return parsed.answer(no_such_command);
  context.note_noreply(fields);

  const auto wide_flags = parse_number<std::uint64_t>(fields[1]);
  const auto expiry = parse_expiry(fields[2]);
  const auto token = compares ? parse_number<std::uint64_t>(fields[4]) : 0;
  if (fields[0].size() > max_key_size || !wide_flags || !expiry || !token || parsed.block_size == 0) {
    return parsed.answer(bad_format);
  }
  const auto flags = static_cast<std::uint32_t>(*wide_flags);
  const std::size_t length = parsed.block_size - crlf.size();
  parsed.request.traits.gives_token = compares;
  if (compares) return context.forward(fields[0], flags, *expiry, length, *token);
  context.forward(fields[0], flags, *expiry, length);
}

// VERB KEY NUMBER [noreply]
template <typename ParseNumber>
void parse_key_and_number(const Context& context, ParseNumber parse, std::string_view bad_number) {
  const Fields fields(context.arguments);
  if (fields.size() < 2 || fields.size() > 3) return context.parsed.answer(no_such_command);
  context.note_noreply(fields);
  if (fields[0].size() > max_key_size) return context.parsed.answer(bad_format);
  const auto number = parse(fields[1]);
  if (!number) return context.parsed.answer(bad_number);
  context.forward(fields[0], *number);
}

void parse_arithmetic(const Context& context) {
  parse_key_and_number(context, parse_number<std::uint64_t>,
                       "CLIENT_ERROR invalid numeric delta argument\r\n");
}

void parse_touch(const Context& context) {
  parse_key_and_number(context, parse_expiry, bad_expiry);
}

void parse_delete(const Context& context) {
  const Fields fields(context.arguments);
  if (fields.size() < 1 || fields.size() > 3) return context.parsed.answer(no_such_command);
  if (fields.size() > 1) context.note_noreply(fields);
  const bool noreply = context.parsed.request.traits.silence == Silence::noreply;
  if (fields.size() != 1U + (fields[1] == "0" ? 1U : 0U) + (noreply ? 1U : 0U)) {
    return context.parsed.answer("CLIENT_ERROR bad command line format.  Usage: delete <key> [noreply]\r\n");
  }
  if (fields[0].size() > max_key_size) return context.parsed.answer(bad_format);
  // Newer backends would take a final "noreply" for the option, and stay silent.
  if (fields[0] == "noreply") return context.forward(fields[0], 0);
  context.forward(fields[0]);
}

void parse_flush_all(const Context& context) {
  const Fields fields(context.arguments);
  if (fields.size() > 2) return context.parsed.answer(no_such_command);
  context.note_noreply(fields);
  if (fields.size() == (fields.last() == "noreply" ? 1 : 0)) return context.forward({});
  const auto delay = parse_expiry(fields[0]);
  if (!delay) return context.parsed.answer(bad_expiry);
  context.parsed.request.traits.expiry = *delay;
  context.forward({}, *delay);
}

void parse_stats(const Context& context) {
  const std::string_view group = Fields(context.arguments)[0];
  if (group.empty()) return context.forward({});
  if (PoolReply::can_merge(group)) return context.forward({}, group);
  context.parsed.answer(group == "cachedump" ? "CLIENT_ERROR stats cachedump not allowed\r\n"
                                             : no_such_command);
}

// Accepted and not forwarded: it would make every backend log every client's commands.
void parse_verbosity(const Context& context) {
  const Fields fields(context.arguments);
  if (fields.size() < 1 || fields.size() > 2) return context.parsed.answer(no_such_command);
  context.note_noreply(fields);
  context.parsed.answer(parse_number<std::uint64_t>(fields[0]) ? "OK\r\n" : bad_format);
}

void parse_meta(const Context& context) {
  parse_meta_line(context.command, context.verb, context.arguments, context.storage, context.parsed);
}

void parse_meta_noop(const Context& context) {
  context.parsed.answer("MN\r\n");
}

void parse_version(const Context& context) {
  context.storage.line.start("VERSION");
  context.storage.line.add(memcached_version);
  context.parsed.answer(context.storage.line.finish());
}

void parse_quit(const Context& context) {
  context.parsed.request.traits.command = Command::close;
}

struct Syntax {
  std::string_view name;
  Command command;
  void (*parse)(const Context&);
};

// The most frequent come first. Anything that is not here never reaches a backend.
constexpr std::array<Syntax, 25> verbs{{
    {"get", Command::get, parse_retrieval},
    {"mg", Command::meta_get, parse_meta},
    {"set", Command::store, parse_store},
    {"ms", Command::meta_set, parse_meta},
    {"gets", Command::gets, parse_retrieval},
    {"delete", Command::erase, parse_delete},
    {"md", Command::meta_delete, parse_meta},
    {"mn", Command::answer, parse_meta_noop},
    {"add", Command::store, parse_store},
    {"cas", Command::store, parse_store},
    {"incr", Command::arithmetic, parse_arithmetic},
    {"decr", Command::arithmetic, parse_arithmetic},
    {"ma", Command::meta_arithmetic, parse_meta},
    {"touch", Command::touch, parse_touch},
    {"gat", Command::gat, parse_retrieval},
    {"gats", Command::gats, parse_retrieval},
    {"replace", Command::store, parse_store},
    {"append", Command::store, parse_store},
    {"prepend", Command::store, parse_store},
    {"quit", Command::close, parse_quit},
    {"version", Command::answer, parse_version},
    {"me", Command::meta_debug, parse_meta},
    {"stats", Command::stats, parse_stats},
    {"flush_all", Command::flush_all, parse_flush_all},
    {"verbosity", Command::answer, parse_verbosity},
}};

}  // namespace

[[gnu::flatten]] CommandLine parse_command_line(std::string_view line, RequestStorage& storage,
                                                Request& out) {
  out = {};
  CommandLine parsed{out};
  std::string_view arguments = line;
  const std::string_view name = take_word(arguments);
  const auto* const verb = std::ranges::find(verbs, name, &Syntax::name);
  if (verb == verbs.end()) {
    // A web page can make a browser post commands to this port, behind an HTTP request line.
    if (line.substr(line.rfind(' ') + 1).starts_with("HTTP/")) {
      parsed.request.traits.command = Command::close;
    } else {
      parsed.answer(no_such_command);
    }
    return parsed;
  }
  verb->parse({verb->command, name, arguments, storage, parsed});
  // Older backends end the line at a NUL, and would see another command than this one.
  if (line.contains('\0')) parsed.answer(bad_format);
  return parsed;
}

}  // namespace mcring
