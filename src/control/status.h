// What a running proxy can say of itself. It belongs to the control thread.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "control/membership.h"
#include "control/reloader.h"
#include "control/secret_watcher.h"
#include "handoff/report.h"
#include "handoff/wish.h"
#include "proxy/process_stats.h"
#include "routing/health.h"
#include "routing/heat.h"

namespace mcring {

struct PoolStatus {
  const Membership& membership;
  const SecretWatcher& secrets;
  Wish wish{.generation = 0};
  std::vector<double> shares;  // By backend of the wish.
  HandoffReport handoff;
  Heat heat;

  // Other threads write these.
  TrafficSum traffic;  // Of its clients.
  HealthTable health;
  HealthTable polled_health;  // As the board's links find it, which are never idle.
  std::shared_ptr<std::atomic<std::uint64_t>> moved_keys = std::make_shared<std::atomic<std::uint64_t>>();

  [[nodiscard]] const std::string& name() const { return wish.pool.name; }

  // Whether the pool has yet to come to rest on what the file and DNS say.
  [[nodiscard]] bool is_changing() const {
    return !membership.has_published() || handoff.generation != wish.generation || handoff.active();
  }

  [[nodiscard]] double fraction_changed() const { return is_changing() ? handoff.fraction_done() : 1; }
};

struct Status {
  const ReloadStatus& reload;
  bool serving = true;
  ShowKeys show_keys = ShowKeys::nowhere;
  std::vector<const PoolStatus*> pools;  // The default one is first.
  ProcessStats process;                  // Other threads write this.
};

}  // namespace mcring
