#include "protocol/text_replies.h"

#include <string>

#include "protocol/fields.h"

namespace mcring {
namespace {

// A miss returns the opaque and the key, by which a pipelining client tells its requests apart.
Bytes meta_miss(const RequestTraits& traits, std::string_view line) {
  line.remove_suffix(crlf.size());
  take_word(line);
  const Fields fields(line);
  bool base64 = false;
  for (std::size_t index = 1; index < fields.size(); ++index)
    base64 = base64 || fields[index].starts_with('b');

  std::string reply = "EN";
  for (std::size_t index = 1; index < fields.size(); ++index) {
    if (fields[index].starts_with('O')) reply.append(" ").append(fields[index]);
    if (fields[index].starts_with('k') && traits.key_echo == KeyEcho::asked) {
      reply.append(" k").append(fields[0]).append(base64 ? " b" : "");
    }
  }
  return Bytes::copy(reply.append(crlf));
}

}  // namespace

Bytes reply_without_backend(const RequestTraits& traits, std::string_view line) {
  if (is_retrieval(traits.command) || traits.command == Command::stats) return {};
  if (traits.command == Command::meta_get || traits.command == Command::meta_debug) {
    return traits.silence == Silence::quiet ? Bytes{} : meta_miss(traits, line);
  }
  return traits.silence == Silence::noreply ? Bytes{} : Bytes::constant(backend_unavailable);
}

}  // namespace mcring
