#include "protocol/tokens.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/text.h"
#include "protocol/meta_line.h"
#include "protocol/own_request.h"

namespace mcring {
namespace {

constexpr char compare_flag = 'C';
constexpr char assign_flag = 'E';

// `change` takes a token and its flag, and gives the new token. What is no number is the backend's to judge.
template <typename Change>
LineBuilder rewrite(Command command, std::string_view line, Change change) {
  LineBuilder result;
  const char* copied = line.begin();
  const char* const end = line.end() - crlf.size();
  const auto replace = [&](std::string_view digits, char flag) {
    const auto token = parse_number<std::uint64_t>(digits);
    if (!token) return;
    result.append({copied, digits.begin()});
    result.append(fmt::format_int(change(*token, flag)).c_str());
    copied = digits.end();
  };
  if (command == Command::store) {
    replace({line.begin() + line.rfind(' ') + 1, end}, compare_flag);
  } else {
    std::array flags{flag_of(line, compare_flag), flag_of(line, assign_flag)};
    std::ranges::sort(flags, std::less{}, [](std::string_view flag) { return flag.data(); });
    for (const std::string_view flag : flags) {
      if (!flag.empty()) replace(flag.substr(1), flag.front());
    }
  }
  result.append({copied, end});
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

struct AroundToken {
  std::string_view before;
  std::uint64_t token;
  std::string_view after;
};

std::optional<AroundToken> split_at_token(const Reply& reply, std::string_view key) {
  const std::string_view digits = token_in(reply, key);
  const std::uint64_t token = parse_number<std::uint64_t>(digits).value_or(0);
  if (token == 0) return std::nullopt;
  return AroundToken{{reply.bytes.begin(), digits.begin()}, token, {digits.end(), reply.bytes.end()}};
}

}  // namespace

[[gnu::noinline]] LineBuilder without_salt(Command command, std::string_view line, std::uint64_t salt) {
  return rewrite(command, line, [&](std::uint64_t token, char flag) {
    // 0 is no token. With `I` tokens are compared by age, and 1 has to stay older than any.
    const bool oldest = token == 1 && flag == compare_flag && command == Command::meta_set &&
                        !flag_of(line, 'I').empty() && flag_of(line, assign_flag).empty();
    return token == 0 || oldest ? token : token - salt;
  });
}

LineBuilder with_token_replaced(Command command, std::string_view line, std::uint64_t token,
                                std::uint64_t replacement) {
  return rewrite(command, line, [&](std::uint64_t given, char flag) {
    return flag == compare_flag && given == token ? replacement : given;
  });
}

[[gnu::noinline]] Bytes with_salt(const Reply& reply, std::string_view key, std::uint64_t salt) {
  const auto parts = split_at_token(reply, key);
  if (!parts) return Bytes::copy(reply.bytes);
  const fmt::format_int salted(parts->token + salt);
  return Bytes::join({parts->before, {salted.data(), salted.size()}, parts->after});
}

[[gnu::noinline]] void write_with_salt(Bytes text, std::string_view key, std::uint64_t salt,
                                       OutputQueue& output) {
  if (const auto parts = split_at_token(MetaReply(text, key).whole(), key)) {
    const fmt::format_int salted(parts->token + salt);
    output.append(parts->before);
    output.append(std::string_view(salted.data(), salted.size()));
    text.view = parts->after;
  }
  output.append(std::move(text));
}

}  // namespace mcring
