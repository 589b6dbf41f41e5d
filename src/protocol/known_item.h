// What one reply has told of an item, from which other reads of it can be answered as memcached would.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/bytes.h"
#include "protocol/own_request.h"

namespace mcring {

struct KnownItem {
  static constexpr std::int64_t no_end = -1;

  // From the reply to a read of `key`. None without a value, or if it shows that the item is stale, a
  // placeholder, or stored under a base64 key. `data` points into `reply`.
  [[nodiscard]] static std::optional<KnownItem> in(const Bytes& reply, std::string_view key);

  // To a simple read. It is empty if that asks for something that is not known.
  [[nodiscard]] Answer answer(const RequestTraits& traits, std::string_view key, std::string_view line) const;

  void age(std::int64_t seconds);
  void complete_from(const KnownItem& other);

  std::string_view data;  // With its CRLF.
  std::optional<std::uint32_t> flags;
  std::optional<std::uint64_t> token;
  std::optional<std::int64_t> seconds_left;
  // Only an `mg` is told of the first, and only with the flag `k` of the second.
  bool may_be_stale = false;
  bool may_have_base64_key = true;
};

// Whether it only asks for the value, flags, size or life of an item. Every binary read comes with a token,
// but a text client that asks for one means to write.
[[nodiscard]] bool is_simple_read(const RequestTraits& traits, std::string_view line, bool is_binary);

// The reply that an equal `mg` would get next: only the first is given the right to refill an item.
[[nodiscard]] Bytes with_refill_taken(const Bytes& reply, std::string_view key);

// How long a copy of an item may live: in seconds, or `no_end`. `flush_due` answers an `mg` of that notice
// with the flag `t`.
[[nodiscard]] std::int64_t life_before_flush(std::int64_t seconds_left, const Answer& flush_due);

}  // namespace mcring
