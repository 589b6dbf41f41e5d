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
  static constexpr std::size_t max_request_bytes = 4 * mib;
  static constexpr std::size_t max_expected_bytes = 4 * mib;
  static constexpr std::size_t pause_backlog = 2 * mib;    // Unsent replies: take no more requests.
  static constexpr std::size_t shed_backlog = 16 * mib;    // Drop values that can be fetched again.
  static constexpr std::size_t fatal_backlog = 256 * mib;  // Hang up.

  // `exchanges` are those whose replies have not been passed on; `backlog` is the unsent reply bytes.
  [[nodiscard]] bool has_room(std::size_t exchanges, std::size_t backlog) const {
    if (backlog >= pause_backlog) return false;
    return exchanges == 0 ||
           (!congested_ && exchanges < max_exchanges && request_bytes_ < max_request_bytes &&
            fetches_ * typical_value_ < max_expected_bytes);
  }

  void on_sent(Command command, std::size_t data_size, bool congested) {
    request_bytes_ += data_size;
    fetches_ += fetches_value(command) ? 1U : 0U;
    congested_ = congested;
  }

  void on_finished(Command command, std::size_t data_size, std::size_t reply_size) {
    request_bytes_ -= data_size;
    if (!fetches_value(command)) return;
    --fetches_;
    typical_value_ = (typical_value_ * 7 + reply_size) / 8;
  }

 private:
  std::size_t request_bytes_ = 0;
  std::size_t fetches_ = 0;
  // A new client gets 32 keys at a time. A first round of small values opens the window fully.
  std::size_t typical_value_ = max_expected_bytes / 32;
  bool congested_ = false;
};

}  // namespace mcring
