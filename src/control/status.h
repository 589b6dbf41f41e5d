// What a running proxy can say of itself. It belongs to the control thread.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "proxy/process_stats.h"
#include "routing/topology.h"

namespace mcring {

struct Status {
  bool serving = true;
  std::uint64_t generation = 1;
  std::optional<std::string> reload_error;
  std::vector<std::string> restart_required;  // Settings that differ between the file and the process.
  std::shared_ptr<const Topology> topology;
  std::vector<double> shares;  // By node.
  ProcessStats process;

  void set_topology(std::shared_ptr<const Topology> next) {
    shares = next->ring().shares();
    topology = std::move(next);
  }
};

}  // namespace mcring
