#include "protocol/tokens.h"

#include <fmt/format.h>

#include <array>

#include "base/text.h"

namespace mcring {
namespace {

constexpr char compare_flag = 'C';
constexpr char assign_flag = 'E';

// The words of a line that are flags. The token of `cas`, its last word, is not among them.
std::string_view flags_of(Command command, std::string_view line) {
  line.remove_suffix(crlf.size());
  if (command == Command::store) return line.substr(line.size());
  take_word(line);
  take_word(line);
  return line;
}

bool has_flag(std::string_view flags, char letter) {
  return flags.find(std::string_view(std::array{' ', letter}.data(), 2)) != std::string_view::npos;
}

// `change` takes a token and its flag, and gives the new token. What is no number is the backend's to judge.
template <typename Change>
LineBuilder rewrite(Command command, std::string_view line, Change change) {
  LineBuilder result;
  const char* copied = line.begin();
  const auto replace = [&](std::string_view digits, char flag) {
    const auto token = parse_number<std::uint64_t>(digits);
    if (!token) return;
    result.append({copied, digits.begin()});
    result.append(fmt::format_int(change(*token, flag)).c_str());
    copied = digits.end();
  };
  std::string_view flags = flags_of(command, line);
  if (command == Command::store) replace({line.begin() + line.rfind(' ') + 1, flags.begin()}, compare_flag);
  for (std::string_view flag = take_word(flags); !flag.empty(); flag = take_word(flags)) {
    if (flag[0] == compare_flag || flag[0] == assign_flag) replace(flag.substr(1), flag[0]);
  }
  result.append({copied, line.end() - crlf.size()});
  return result;
}

std::string_view token_in(const Reply& reply, std::string_view key) {
  if (is_error(reply.kind)) return {};
  if (reply.kind == ReplyKind::value) return reply.line.substr(reply.line.rfind(' ') + 1);
  if (reply.kind == ReplyKind::meta_debug) {
    constexpr std::string_view field = " cas=";
    const std::size_t start = reply.line.rfind(field);
    std::string_view rest = start == std::string_view::npos ? "" : reply.line.substr(start + field.size());
    return take_word(rest);
  }
  const std::string_view flag = find_flag(reply.line, key, 'c');
  return flag.empty() ? flag : flag.substr(1);
}

}  // namespace

[[gnu::noinline]] LineBuilder without_salt(Command command, std::string_view line, std::uint64_t salt) {
  // With `I` tokens are compared by age, and one below the salt must not wrap around into the future.
  // But tokens that clients assign do lie there.
  const std::string_view flags = flags_of(command, line);
  const bool by_age = command == Command::meta_set && has_flag(flags, 'I') && !has_flag(flags, assign_flag);
  return rewrite(command, line, [&](std::uint64_t token, char /*flag*/) {
    if (token == 0) return token;
    return by_age && token <= salt ? 1 : token - salt;
  });
}

LineBuilder with_token_replaced(Command command, std::string_view line, std::uint64_t token,
                                std::uint64_t replacement) {
  return rewrite(command, line, [&](std::uint64_t given, char flag) {
    return flag == compare_flag && given == token ? replacement : given;
  });
}

[[gnu::noinline]] Bytes with_salt(const Reply& reply, std::string_view key, std::uint64_t salt) {
  const std::string_view digits = token_in(reply, key);
  const std::uint64_t token = parse_number<std::uint64_t>(digits).value_or(0);
  if (token == 0) return Bytes::copy(reply.bytes);
  const fmt::format_int salted(token + salt);
  return Bytes::join({{reply.bytes.begin(), digits.begin()},
                      {salted.data(), salted.size()},
                      {digits.end(), reply.bytes.end()}});
}

}  // namespace mcring
