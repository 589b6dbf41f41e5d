// What a running proxy can say of itself. It belongs to the control thread.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "handoff/coordinator.h"
#include "proxy/process_stats.h"
#include "routing/health.h"

namespace mcring {

struct Status {
  bool serving = true;
  std::optional<std::string> reload_error;
  std::vector<std::string> restart_required;  // Settings that differ between the file and the process.
  Wish file{.generation = 0};
  LimitsConfig limits;
  std::vector<double> shares;  // By backend of the file.
  HandoffReport handoff;

  // Other threads write these.
  ProcessStats process;
  HealthTable health;
  std::shared_ptr<std::atomic<std::uint64_t>> moved_keys = std::make_shared<std::atomic<std::uint64_t>>();

  void accept(const Config& config) {
    auto placement = std::make_shared<const Placement>(config.pool.ring);
    shares = placement->ring().shares();
    file = {file.generation + 1, config.pool, std::move(placement)};
    limits = config.limits;
  }
};

}  // namespace mcring
