#include "protocol/text_replies.h"

#include <string>

#include "base/text.h"

namespace mcring {
namespace {

// A miss returns the opaque and the key, by which a pipelining client tells its requests apart.
Bytes meta_miss(const RequestTraits& traits, std::string_view line) {
  line.remove_suffix(crlf.size());
  take_word(line);
  const std::string_view key = take_word(line);
  const bool base64 = line.contains(" b");

  std::string reply = "EN";
  for (std::string_view flag = take_word(line); !flag.empty(); flag = take_word(line)) {
    if (flag.starts_with('O')) reply.append(" ").append(flag);
    if (flag.starts_with('k') && traits.key_echo == KeyEcho::asked) {
      reply.append(" k").append(key).append(base64 ? " b" : "");
    }
  }
  return Bytes::copy(reply.append(crlf));
}

}  // namespace

[[gnu::noinline]] Bytes reply_without_backend(const RequestTraits& traits, std::string_view line,
                                              std::string_view error) {
  if (is_retrieval(traits.command)) return {};
  if (traits.command == Command::meta_get || traits.command == Command::meta_debug) {
    return traits.silence == Silence::quiet ? Bytes{} : meta_miss(traits, line);
  }
  return traits.silence == Silence::noreply ? Bytes{} : Bytes::constant(error);
}

}  // namespace mcring
