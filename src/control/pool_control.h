// All that keeps one pool going apart from its workers: its names, its secrets and its board's thread.
// It stays on the control thread.
#pragma once

#include <functional>
#include <memory>

#include "control/board_thread.h"
#include "control/status.h"

namespace mcring {

class PoolControl {
 public:
  // `on_change` is called when the number of its backends may have changed.
  PoolControl(asio::io_context& io, const ProcessStats& process, std::function<void()> on_change);

  void follow(const PoolConfig& file, const DnsConfig& dns);

  // Once its first ring is known. `grant` is called on the board's thread.
  void prepare_board(std::vector<Sketch*> sketches, std::function<void(const Grant&)> grant);
  [[nodiscard]] BoardThread& board() { return *board_; }

  // `done` is called later, on this thread.
  void take_census(Census::Done done);

  [[nodiscard]] const PoolStatus& status() const { return status_; }
  [[nodiscard]] Commons commons() { return {process_, status_.traffic, status_.health, access_}; }
  [[nodiscard]] std::size_t backend_count() const;

 private:
  void take_pool(const PoolConfig& pool, bool follows_dns);
  void take_report(const HandoffReport& report);

  asio::io_context& io_;
  const ProcessStats& process_;
  std::function<void()> on_change_;
  Access access_;
  SecretWatcher secrets_{io_, access_};
  Membership membership_;
  PoolStatus status_{membership_, secrets_};
  std::unique_ptr<BoardThread> board_;
};

}  // namespace mcring
