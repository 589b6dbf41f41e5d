// The requests that mcring makes for its own purposes, and what comes of them. They own their bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "base/text.h"
#include "protocol/reply.h"
#include "protocol/request.h"

namespace mcring {

struct OwnRequest {
  RequestTraits traits;
  std::string key;
  std::string line;
  Bytes data;  // With its CRLF.

  [[nodiscard]] Request view() const { return {traits, key, line, data.view}; }
};

// Each of `flags` follows a space. The key goes as base64 if it must, or if they include `b`.
[[nodiscard]] OwnRequest meta_request(Command command, std::string_view key, std::string_view flags = {},
                                      Bytes data = {});

// A classic `set`, which is safe on a backend that has not shown that it knows `ms`.
[[nodiscard]] OwnRequest set_request(std::string_view key, std::string_view value, std::int64_t seconds);

[[nodiscard]] OwnRequest flush_request();
[[nodiscard]] OwnRequest stats_request();

// A figure from the reply to that.
[[nodiscard]] std::optional<std::uint64_t> find_stat(std::string_view stats, std::string_view name);

struct Answer {
  enum class Fate : std::uint8_t {
    answered,
    unsent,       // The backend is known to be down.
    interrupted,  // The connection was lost, and a new one may do better.
    unanswered,
  };

  Fate fate = Fate::unanswered;
  ReplyKind kind = ReplyKind::error;
  Bytes bytes;

  [[nodiscard]] bool came() const { return fate == Fate::answered; }
  [[nodiscard]] bool is(ReplyKind expected) const { return came() && kind == expected; }
  // For a meta request: whether the key was missing.
  [[nodiscard]] bool is_miss() const { return is(ReplyKind::meta_miss) || is(ReplyKind::meta_not_found); }
  // For an `md`.
  [[nodiscard]] bool is_gone() const { return is(ReplyKind::meta_done) || is_miss(); }
  // Whether the request may yet take effect.
  [[nodiscard]] bool in_doubt() const { return !came() && fate != Fate::unsent; }
};

// The parts of the reply to a meta request for `key`. It must not outlive either argument.
class MetaReply {
 public:
  MetaReply(const Bytes& bytes, std::string_view key);

  [[nodiscard]] const Reply& whole() const { return reply_; }
  [[nodiscard]] std::string_view line() const { return reply_.line; }
  [[nodiscard]] bool has(char letter) const { return !find_flag(reply_.line, key_, letter).empty(); }

  template <typename Number>
  [[nodiscard]] std::optional<Number> number(char letter) const {
    const std::string_view flag = find_flag(reply_.line, key_, letter);
    return flag.empty() ? std::nullopt : parse_number<Number>(flag.substr(1));
  }

  [[nodiscard]] bool echoes_base64() const;
  [[nodiscard]] std::string_view value() const;
  [[nodiscard]] Bytes data() const;  // The value with its CRLF.

 private:
  const Bytes& bytes_;
  std::string_view key_;
  Reply reply_;
};

}  // namespace mcring
