#include "protocol/gate.h"

#include <algorithm>

namespace mcring {
namespace {

// Removes the text up to `separator`, and that too.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

}  // namespace

[[gnu::noinline]] void Gate::screen(Request& request, RequestStorage& storage) {
  if (!request.envelope.empty()) return screen_binary(request, storage.envelope);
  if (request.traits.command != Command::close) request = {.line = answer_text(request)};
}

std::string_view Gate::answer_text(const Request& request) {
  if (request.traits.command != Command::store || !request.line.starts_with("set ")) {
    // The parser makes several requests of a multi-get, and of a value that is too large.
    const bool is_part = !request.traits.last_part || request.traits.silence == Silence::noreply;
    return is_part ? "" : "CLIENT_ERROR unauthenticated\r\n";
  }
  std::string_view token = request.data.substr(0, request.data.size() - crlf.size());
  if (!token.contains(' ')) return "CLIENT_ERROR bad authentication token format\r\n";
  const std::string_view user = take_until(token, ' ');
  is_open_ = check_(user, token);
  return is_open_ ? "STORED\r\n" : "CLIENT_ERROR authentication failure\r\n";
}

void Gate::screen_binary(Request& request, binary::Envelope& envelope) {
  const binary::Action action = envelope.operation().action;
  if (action == binary::Action::version) return;
  Request answer{.envelope = request.envelope};
  if (request.traits.command != Command::log_in) {
    answer.traits.command = Command::close;
  } else if (action == binary::Action::list_mechanisms) {
    answer.line = "PLAIN";
  } else {
    std::string_view message = request.data;
    take_until(message, '\0');  // Whom to act as. All users may do the same.
    const std::string_view user = take_until(message, '\0');
    is_open_ = request.key == "PLAIN" && check_(user, message);
    if (is_open_) answer.line = "Authenticated";
  }
  envelope.status = answer.line.empty() ? binary::Status::auth_failure : binary::Status::success;
  request = answer;
}

}  // namespace mcring
