#include "protocol/greeting.h"

#include <fmt/core.h>

#include "base/printable.h"
#include "protocol/reply.h"

namespace mcring {

Greeting::Step Greeting::receive(InputBuffer& input) {
  const std::string_view received = input.view();
  Reply reply;
  const ReplyStatus status = parse_reply(received, reply).status;
  // No answer to these requests has more than one short line.
  if (status == ReplyStatus::need_more && !received.contains('\n')) return {};
  input.consume(received.size());
  const bool is_whole = status == ReplyStatus::complete && reply.bytes == received;

  if (awaited_ == Awaited::verdict) {
    if (!is_whole || reply.kind != ReplyKind::stored)
      return {.error = "it refuses the user or password of backend_auth"};
    awaited_ = Awaited::version;
    return {.send = std::string(opening)};
  }
  if (is_whole && reply.kind == ReplyKind::version) return {.has_ended = true};
  if (!is_whole || awaited_ != Awaited::first_version || reply.line != "CLIENT_ERROR unauthenticated")
    return {.error = "it answered 'version' with " + quote(received.substr(0, received.find('\r')))};
  if (!login_) return {.error = "it says 'unauthenticated'; set backend_auth"};
  awaited_ = Awaited::verdict;
  const std::string token = login_->user + " " + login_->password;
  return {.send = fmt::format("set mcring:login 0 -1 {}\r\n{}\r\n", token.size(), token)};
}

}  // namespace mcring
