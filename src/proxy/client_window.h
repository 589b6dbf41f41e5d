// Decides when a client has enough under way and must wait. Backends are always drained, so holding
// requests back is the only brake on the memory that a client's replies take.
#pragma once

#include <cstddef>

#include "base/memory.h"
#include "base/units.h"
#include "proxy/exchange.h"

namespace mcring {

class ClientWindow {
 public:
  struct Quota {
    std::size_t exchanges;  // Whose replies have not been passed on.
    std::size_t fetches;
    std::size_t bytes;    // Of requests, and of the replies that it expects.
    std::size_t backlog;  // Unsent replies.
  };

  static constexpr Quota usual{1024, 512, 4 * mib, 2 * mib};
  static constexpr Quota tight{32, 32, 64 * kib, 1};  // While memory is.
  // So a new client gets 32 keys at a time. A first round of small values opens the window fully.
  static constexpr std::size_t unknown_value = usual.bytes / 32;
  // One large value that is named again and again would fill the shared connection before its size is known.
  static constexpr std::uint8_t first_repeats = 2;
  static constexpr std::uint8_t max_repeats = 32;

  static constexpr std::size_t shed_backlog = 16 * mib;  // Drop values that can be fetched again.
  [[nodiscard]] static std::size_t fatal_backlog() { return Memory::limit() / 2; }  // Hang up.

  [[nodiscard]] bool has_room(const Quota& quota, std::size_t exchanges, std::size_t backlog) const {
    if (backlog >= quota.backlog) return false;
    if (exchanges == 0) return true;
    return !congested_ && exchanges < quota.exchanges && request_bytes_ < quota.bytes &&
           fetches_ < quota.fetches && fetches_ * typical_value_ < quota.bytes && repeats_ < allowed_repeats_;
  }

  [[nodiscard]] bool is_congested() const { return congested_; }

  void on_sent(const Exchange& exchange, bool congested) {
    request_bytes_ += exchange.size;
    fetches_ += weight_of(exchange.traits);
    repeats_ += exchange.is_repeat ? 1 : 0;
    congested_ = congested;
  }

  void on_finished(const Exchange& exchange) {
    request_bytes_ -= exchange.size;
    fetches_ -= weight_of(exchange.traits);
    repeats_ -= exchange.is_repeat ? 1 : 0;
  }

  void on_value(const Exchange& exchange, std::size_t reply_size) {
    typical_value_ = (typical_value_ * 7 + reply_size) / 8;
    if (exchange.is_repeat) allowed_repeats_ = reply_size <= unknown_value ? max_repeats : first_repeats;
  }

 private:
  // A value that cannot be fetched again has to be kept, so fewer of those may be on their way.
  static std::size_t weight_of(const RequestTraits& traits) {
    if (!fetches_value(traits.command)) return 0;
    return traits.repeatable ? 1 : 8;
  }

  std::size_t request_bytes_ = 0;
  std::size_t fetches_ = 0;
  std::size_t typical_value_ = unknown_value;
  unsigned repeats_ = 0;
  std::uint8_t allowed_repeats_ = first_repeats;
  bool congested_ = false;
};

}  // namespace mcring
