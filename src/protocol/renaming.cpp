#include "protocol/renaming.h"

#include "base/text.h"
#include "protocol/meta_line.h"
#include "protocol/tokens.h"

namespace mcring {
namespace {

std::string_view second_word(std::string_view line) {
  take_word(line);
  return take_word(line);
}

std::string_view written_key(const Request& request) {
  return second_word(request.line.substr(0, request.line.size() - crlf.size()));
}

bool has_base64_key(const Request& request) {
  return request.traits.command >= Command::meta_get && !flag_of(request.line, 'b').empty();
}

}  // namespace

bool can_rename(std::string_view line) {
  return line.size() + max_key_size + max_token_growth <= max_backend_line;
}

Request renamed(const Request& request, std::string_view name, LineBuilder& storage) {
  Request result = request;
  result.key = name;
  result.traits.multiline_key = false;
  if (is_retrieval(request.traits.command)) return result;
  const std::string_view key = written_key(request);
  storage.start({request.line.begin(), key.begin()});
  storage.append(has_base64_key(request) ? encode_base64_key(name) : name);
  storage.append({key.end(), request.line.end() - crlf.size()});
  result.line = storage.finish();
  return result;
}

// memcached spells a key as the item was stored, and the stand-in name was stored in the same way.
Bytes with_key_restored(const Answer& answer, std::string_view key, std::string_view name) {
  if (!answer.came() || is_error(answer.kind)) return answer.bytes;
  const std::string_view reply = answer.bytes.view;
  const std::string_view line = reply.substr(0, reply.find(crlf));
  std::string_view spelling = second_word(line);
  if (answer.kind != ReplyKind::value && answer.kind != ReplyKind::meta_debug) {
    const EchoedKey echo = find_echoed_key(line, name);
    if (!echo.matches) return answer.bytes;
    spelling = echo.flags.substr(2, echo.flags.find(' ', 2) - 2);
  }
  const std::string encoded = spelling == name ? "" : encode_base64_key(key);
  return Bytes::join(
      {{reply.begin(), spelling.begin()}, encoded.empty() ? key : encoded, {spelling.end(), reply.end()}});
}

}  // namespace mcring
