#include "protocol/reply.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "base/units.h"
#include "protocol/base64_key.h"

namespace mcring {
namespace {

constexpr std::size_t max_line_size = 8 * kib;
constexpr std::size_t max_value_size = 1 * gib;  // The most that memcached can be set to.
constexpr std::size_t max_stats_size = 4 * mib;

struct Keyword {
  std::string_view word;
  ReplyKind kind;
};

constexpr std::array<Keyword, 20> keywords{{
    {"STORED", ReplyKind::stored},
    {"END", ReplyKind::end},
    {"HD", ReplyKind::meta_done},
    {"EN", ReplyKind::meta_miss},
    {"DELETED", ReplyKind::deleted},
    {"NOT_FOUND", ReplyKind::not_found},
    {"NOT_STORED", ReplyKind::not_stored},
    {"EXISTS", ReplyKind::exists},
    {"TOUCHED", ReplyKind::touched},
    {"NS", ReplyKind::meta_not_stored},
    {"EX", ReplyKind::meta_exists},
    {"NF", ReplyKind::meta_not_found},
    {"ME", ReplyKind::meta_debug},
    {"STAT", ReplyKind::stats},
    {"OK", ReplyKind::ok},
    {"RESET", ReplyKind::ok},
    {"VERSION", ReplyKind::version},
    {"CLIENT_ERROR", ReplyKind::error},
    {"SERVER_ERROR", ReplyKind::error},
    {"ERROR", ReplyKind::unknown_command},
}};

// Removes a space and the digits after it. `words` must end before a byte that is neither, as a line does.
// By take_word() and parse_number(), a large multi-get costs 2% more.
std::optional<std::uint64_t> take_number(std::string_view& words) {
  constexpr std::ptrdiff_t max_digits = 10;
  if (*words.data() != ' ') return std::nullopt;
  const char* const first = words.data() + 1;
  const char* end = first;
  std::uint64_t number = 0;
  for (; *end >= '0' && *end <= '9'; ++end) number = number * 10 + static_cast<unsigned>(*end - '0');
  words = {end, words.end()};
  return end != first && end - first <= max_digits && (*end == ' ' || words.empty()) ? std::optional(number)
                                                                                     : std::nullopt;
}

ParsedReply take_data(std::string_view input, std::string_view words, Reply& out) {
  const std::optional<std::uint64_t> data_size = take_number(words);
  if (!data_size || *data_size > max_value_size) return {ReplyStatus::malformed};
  const std::size_t size = out.bytes.size() + *data_size + crlf.size();
  if (input.size() < size) return {ReplyStatus::need_more, size};
  out.bytes = input.substr(0, size);
  return {out.bytes.ends_with(crlf) ? ReplyStatus::complete : ReplyStatus::malformed};
}

ParsedReply take_stats(std::string_view input, Reply& out) {
  constexpr std::string_view ending = "\r\nEND\r\n";
  const std::size_t end = input.find(ending);
  if (end == std::string_view::npos) {
    return {input.size() > max_stats_size ? ReplyStatus::malformed : ReplyStatus::need_more};
  }
  out.bytes = input.substr(0, end + ending.size());
  return {ReplyStatus::complete};
}

// Where a raw `key` ends in the first line of a meta reply, or will once it has all arrived; else 0.
std::size_t end_of_raw_key(std::string_view input, std::string_view key) {
  const std::string_view line = input.substr(0, input.find('\n'));
  const std::size_t marker = line.starts_with("ME ") ? 1 : line.find(" k");
  if (line.find(' ') != 2 || marker == std::string_view::npos) return 0;
  return key.starts_with(input.substr(marker + 2, key.size())) ? marker + 2 + key.size() : 0;
}

template <typename... Kinds>
bool is_any(ReplyKind kind, Kinds... kinds) {
  return ((kind == kinds) || ...);
}

}  // namespace

[[gnu::flatten]] ParsedReply parse_reply(std::string_view input, Reply& out, std::string_view multiline_key) {
  const std::size_t skipped = multiline_key.empty() ? 0 : end_of_raw_key(input, multiline_key);
  const std::size_t newline = input.substr(0, max_line_size).find('\n', skipped);
  if (newline == std::string_view::npos) {
    return {input.size() >= max_line_size ? ReplyStatus::malformed : ReplyStatus::need_more};
  }
  out.bytes = input.substr(0, newline + 1);
  if (!out.bytes.ends_with(crlf)) return {ReplyStatus::malformed};
  out.line = input.substr(0, newline - 1);

  std::string_view words = out.line;
  if (words.starts_with("VALUE ")) {
    words.remove_prefix(std::string_view("VALUE ").size());
    out.kind = ReplyKind::value;
    out.key = take_word(words);
    return take_number(words) ? take_data(input, words, out) : ParsedReply{ReplyStatus::malformed};
  }
  if (words.starts_with("VA ")) {
    out.kind = ReplyKind::meta_value;
    return take_data(input, words.substr(2), out);
  }
  const std::string_view first = take_word(words);
  const auto* const keyword = std::ranges::find(keywords, first, &Keyword::word);
  if (keyword == keywords.end()) {
    out.kind = ReplyKind::number;
    return {parse_number<std::uint64_t>(first) ? ReplyStatus::complete : ReplyStatus::malformed};
  }
  out.kind = keyword->kind;
  return out.kind == ReplyKind::stats ? take_stats(input, out) : ParsedReply{ReplyStatus::complete};
}

bool can_answer(const Reply& reply, Command command) {
  using Kind = ReplyKind;
  const Kind kind = reply.kind;
  // With this error a backend has thrown away earlier replies that it had not sent yet.
  if (kind == Kind::error) return reply.line != "SERVER_ERROR out of memory writing get response";
  // A backend that does not know a storage command goes on to run its data as commands.
  if (kind == Kind::unknown_command) {
    return reply.line == "ERROR" && command != Command::store && command != Command::meta_set;
  }
  const bool meta_write =
      is_any(kind, Kind::meta_done, Kind::meta_not_stored, Kind::meta_exists, Kind::meta_not_found);
  switch (command) {
    case Command::store: return is_any(kind, Kind::stored, Kind::not_stored, Kind::exists, Kind::not_found);
    case Command::arithmetic: return is_any(kind, Kind::number, Kind::not_found);
    case Command::touch: return is_any(kind, Kind::touched, Kind::not_found);
    case Command::erase: return is_any(kind, Kind::deleted, Kind::not_found);
    case Command::meta_get: return is_any(kind, Kind::meta_value, Kind::meta_done, Kind::meta_miss);
    case Command::meta_set:
    case Command::meta_delete: return meta_write;
    case Command::meta_arithmetic: return meta_write || kind == Kind::meta_value;
    case Command::meta_debug: return is_any(kind, Kind::meta_debug, Kind::meta_miss);
    case Command::flush_all: return kind == Kind::ok;
    case Command::stats: return is_any(kind, Kind::stats, Kind::end, Kind::ok);
    default: return false;
  }
}

EchoedKey find_echoed_key(std::string_view line, std::string_view key) {
  // No other flag of a reply is a `k`, though an opaque can hold one.
  std::size_t letter = line.find('k', 1);
  while (letter != std::string_view::npos && line[letter - 1] != ' ') letter = line.find('k', letter + 1);
  if (letter == std::string_view::npos) return {};
  const char* const start = line.begin() + letter - 1;
  std::string_view rest(start + 2, line.end());
  if (rest.starts_with(key)) {
    const std::string_view after = rest.substr(key.size());
    if (after.empty() || (after.starts_with(' ') && !after.starts_with(" b")))
      return {{start, after.begin()}, true};
  }
  const std::string_view echoed = take_word(rest);
  if (!rest.starts_with(" b")) return {{start, rest.begin()}, false};
  KeyStorage storage;
  return {{start, rest.begin() + 2}, decode_base64_key(echoed, storage) == key};
}

std::string_view find_flag(std::string_view line, std::string_view key, char letter) {
  // A key that is echoed raw can look like flags.
  const std::string_view echo = find_echoed_key(line, key).flags;
  take_word(line);
  while (!line.empty()) {
    if (line.data() == echo.data()) line.remove_prefix(echo.size());
    if (const std::string_view flag = take_word(line); flag.starts_with(letter)) return flag;
  }
  return {};
}

}  // namespace mcring
