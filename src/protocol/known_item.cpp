#include "protocol/known_item.h"

#include <fmt/format.h>
#include <algorithm>
#include <bitset>

#include "base/text.h"
#include "protocol/line_builder.h"
#include "protocol/meta_line.h"

namespace mcring {
namespace {

constexpr std::size_t max_opaque_flag = 32;

template <typename Number>
bool add_flag(LineBuilder& flags, std::string_view letter, const std::optional<Number>& number) {
  if (!number) return false;
  flags.add(letter);
  flags.append(fmt::format_int(*number).c_str());
  return true;
}

Answer answer_retrieval(const KnownItem& item, Command command, std::string_view key) {
  if (!item.flags || (command == Command::gets && !item.token)) return {};
  LineBuilder line;
  line.start("VALUE");
  line.add(key);
  line.add(*item.flags);
  line.add(item.data.size() - crlf.size());
  if (command == Command::gets) line.add(item.token.value_or(0));
  return {Answer::Fate::answered, ReplyKind::value, Bytes::join({line.finish(), item.data})};
}

Answer answer_meta(const KnownItem& item, KeyEcho echo, std::string_view key, std::string_view request) {
  const std::optional size = item.data.size() - crlf.size();
  LineBuilder flags;
  bool wants_value = false;
  bool is_known = !item.may_be_stale;
  for (std::string_view rest = flags_of(request); is_known && !rest.empty();) {
    const std::string_view flag = take_word(rest);
    wants_value = wants_value || flag == "v";
    if (flag == "f") is_known = add_flag(flags, flag, item.flags);
    if (flag == "t") is_known = add_flag(flags, flag, item.seconds_left);
    if (flag == "s") is_known = add_flag(flags, flag, size);
    if (flag.starts_with('O')) flags.add(flag);
    if (flag == "k" && echo == KeyEcho::asked) {
      is_known = !item.may_have_base64_key;
      flags.add(flag);
      flags.append(key);
    }
  }
  if (!is_known) return {};
  if (!wants_value)
    return {Answer::Fate::answered, ReplyKind::meta_done, Bytes::join({"HD", flags.finish()})};
  return {Answer::Fate::answered, ReplyKind::meta_value,
          Bytes::join({"VA ", fmt::format_int(*size).c_str(), flags.finish(), item.data})};
}

}  // namespace

std::optional<KnownItem> KnownItem::in(const Bytes& reply, std::string_view key) {
  Reply parsed;
  if (parse_reply(reply.view, parsed).status != ReplyStatus::complete) return std::nullopt;
  KnownItem item{parsed.bytes.substr(parsed.line.size() + crlf.size())};
  std::string_view words = parsed.line;
  take_word(words);
  take_word(words);
  if (parsed.kind == ReplyKind::value) {
    item.flags = parse_number<std::uint32_t>(take_word(words));
    take_word(words);
    item.token = parse_number<std::uint64_t>(take_word(words));
    item.may_be_stale = true;
    return item;
  }
  if (parsed.kind != ReplyKind::meta_value) return std::nullopt;
  for (std::string_view flag = take_word(words); !flag.empty(); flag = take_word(words)) {
    const std::string_view rest = flag.substr(1);
    switch (flag.front()) {
      case 'f': item.flags = parse_number<std::uint32_t>(rest); break;
      case 'c': item.token = parse_number<std::uint64_t>(rest); break;
      case 't': item.seconds_left = parse_number<std::int64_t>(rest); break;
      case 's':
      case 'O': break;
      default:
        if (flag.front() != 'k' || rest != key) return std::nullopt;
        item.may_have_base64_key = false;
    }
  }
  return item;
}

Answer KnownItem::answer(const RequestTraits& traits, std::string_view key, std::string_view line) const {
  return is_retrieval(traits.command) ? answer_retrieval(*this, traits.command, key)
                                      : answer_meta(*this, traits.key_echo, key, line);
}

void KnownItem::age(std::int64_t seconds) {
  if (seconds_left > 0) seconds_left = std::max<std::int64_t>(seconds_left.value_or(0) - seconds, 1);
}

void KnownItem::complete_from(const KnownItem& other) {
  if (other.flags) flags = other.flags;
  if (other.token) token = other.token;
  if (other.seconds_left) seconds_left = other.seconds_left;
  may_be_stale = may_be_stale && other.may_be_stale;
  may_have_base64_key = may_have_base64_key && other.may_have_base64_key;
}

// Whatever memcached might refuse is left to it.
bool is_simple_read(const RequestTraits& traits, std::string_view line, bool is_binary) {
  if (!traits.repeatable) return false;
  if (is_retrieval(traits.command)) return traits.command == Command::get || is_binary;
  constexpr std::string_view letters = "Ovftsk";
  std::bitset<letters.size()> seen;
  std::string_view rest = flags_of(line);
  for (std::string_view flag = take_word(rest); !flag.empty(); flag = take_word(rest)) {
    const std::size_t letter = letters.find(flag.front());
    if (letter == std::string_view::npos || seen[letter] || flag.size() > (letter == 0 ? max_opaque_flag : 1))
      return false;
    seen[letter] = true;
  }
  return true;
}

// memcached ends the line with "X W" for the winner, and with "Z X" for the others.
Bytes with_refill_taken(const Bytes& reply, std::string_view key) {
  const MetaReply meta(reply, key);
  const std::string_view line = meta.line();
  if (!line.ends_with(" X W") || !meta.has('W')) return reply;
  return Bytes::join({line.substr(0, line.size() - 3), "Z X", reply.view.substr(line.size())});
}

// memcached starts a delayed flush a second early.
std::int64_t life_before_flush(std::int64_t seconds_left, const Answer& flush_due) {
  const std::int64_t own = std::max(seconds_left, KnownItem::no_end);
  if (!flush_due.is(ReplyKind::meta_done)) return own;
  const auto until_flush = MetaReply(flush_due.bytes, {}).number<std::int64_t>('t');
  const std::int64_t most = std::max<std::int64_t>(until_flush.value_or(0) - 1, 0);
  return own == KnownItem::no_end ? most : std::min(own, most);
}

}  // namespace mcring
