// Decides when a client has enough under way and must wait. Backends are always drained, so holding
// requests back is the only brake on the memory that a client's replies take.
#pragma once

#include <cstddef>

#include "base/units.h"
#include "protocol/request.h"

namespace mcring {

class ClientWindow {
 public:
  static constexpr std::size_t max_exchanges = 1024;
  static constexpr std::size_t max_fetches = 512;
  static constexpr std::size_t max_request_bytes = 4 * mib;
  static constexpr std::size_t max_expected_bytes = 4 * mib;
  // So a new client gets 32 keys at a time. A first round of small values opens the window fully.
  static constexpr std::size_t unknown_value = max_expected_bytes / 32;

  static constexpr std::size_t pause_backlog = 2 * mib;    // Unsent replies: take no more requests.
  static constexpr std::size_t shed_backlog = 16 * mib;    // Drop values that can be fetched again.
  static constexpr std::size_t fatal_backlog = 256 * mib;  // Hang up.

  // `exchanges` are those whose replies have not been passed on; `backlog` is the unsent reply bytes.
  [[nodiscard]] bool has_room(std::size_t exchanges, std::size_t backlog) const {
    if (backlog >= pause_backlog) return false;
    if (exchanges == 0) return true;
    return !congested_ && exchanges < max_exchanges && request_bytes_ < max_request_bytes &&
           fetches_ < max_fetches && fetches_ * typical_value_ < max_expected_bytes;
  }

  void on_sent(const RequestTraits& traits, std::size_t data_size, bool congested) {
    request_bytes_ += data_size;
    fetches_ += weight_of(traits);
    congested_ = congested;
  }

  void on_finished(const RequestTraits& traits, std::size_t data_size) {
    request_bytes_ -= data_size;
    fetches_ -= weight_of(traits);
  }

  void on_value(std::size_t reply_size) { typical_value_ = (typical_value_ * 7 + reply_size) / 8; }

 private:
  // A value that cannot be fetched again has to be kept, so fewer of those may be on their way.
  static std::size_t weight_of(const RequestTraits& traits) {
    if (!fetches_value(traits.command)) return 0;
    return traits.repeatable ? 1 : 8;
  }

  std::size_t request_bytes_ = 0;
  std::size_t fetches_ = 0;
  std::size_t typical_value_ = unknown_value;
  bool congested_ = false;
};

}  // namespace mcring
