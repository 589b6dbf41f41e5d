#include "protocol/own_request.h"

#include <fmt/core.h>

#include <utility>

#include "protocol/base64_key.h"

namespace mcring {
namespace {

std::string_view meta_verb(Command command) {
  switch (command) {
    case Command::meta_get: return "mg ";
    case Command::meta_set: return "ms ";
    case Command::meta_delete: return "md ";
    default: return "ma ";
  }
}

bool is_multiline(std::string_view key) {
  return key.contains('\n');
}

}  // namespace

OwnRequest meta_request(Command command, std::string_view key, std::string_view flags, Bytes data) {
  const auto has = [&](std::string_view flag) { return flags.contains(flag); };
  const bool returns_data = command == Command::meta_get || command == Command::meta_arithmetic;
  const bool base64 = has(" b") || needs_base64(key);

  std::string line(meta_verb(command));
  line += base64 ? encode_base64_key(key) : key;
  if (command == Command::meta_set) line += fmt::format(" {}", data.view.size() - crlf.size());
  line += flags;
  if (base64 && !has(" b")) line += " b";
  if (returns_data) line += " k";
  if (line.ends_with('\r')) line += ' ';  // Part of the key, which must not pass for the end of the line.
  line += crlf;

  const RequestTraits traits{.command = command,
                             .key_echo = returns_data ? KeyEcho::asked : KeyEcho::none,
                             .multiline_key = is_multiline(key),
                             .gives_token = has(" C"),
                             .wants_token = has(" c")};
  return {traits, std::string(key), std::move(line), std::move(data)};
}

OwnRequest set_request(std::string_view key, std::string_view value, std::int64_t seconds) {
  return {{.command = Command::store},
          std::string(key),
          fmt::format("set {} 0 {} {}\r\n", key, seconds, value.size()),
          Bytes::join({value, crlf})};
}

OwnRequest stats_request() {
  return {.traits = {.command = Command::stats}, .line = "stats\r\n"};
}

std::optional<std::uint64_t> find_stat(std::string_view stats, std::string_view name) {
  const std::string field = "STAT " + std::string(name) + " ";
  const std::size_t start = stats.find(field);
  if (start == std::string_view::npos) return std::nullopt;
  stats.remove_prefix(start + field.size());
  return parse_number<std::uint64_t>(stats.substr(0, stats.find(crlf)));
}

OwnRequest flush_request() {
  return {.traits = {.command = Command::flush_all}, .line = "flush_all\r\n"};
}

[[gnu::noinline]] MetaReply::MetaReply(const Bytes& bytes, std::string_view key) : bytes_(bytes), key_(key) {
  static_cast<void>(parse_reply(bytes.view, reply_, is_multiline(key) ? key : std::string_view{}));
}

bool MetaReply::echoes_base64() const {
  const std::string_view echo = find_echoed_key(reply_.line, key_).flags;
  return echo.ends_with(" b") && echo.substr(2) != key_;
}

Bytes MetaReply::data() const {
  if (reply_.kind != ReplyKind::meta_value) return Bytes::constant(crlf);
  return {bytes_.block, reply_.bytes.substr(reply_.line.size() + crlf.size())};
}

std::string_view MetaReply::value() const {
  const std::string_view block = data().view;
  return block.substr(0, block.size() - crlf.size());
}

}  // namespace mcring
