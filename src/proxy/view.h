// One thread's use of one topology: its licence and its links. It lasts until its last request has ended.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "board/timing.h"
#include "proxy/link.h"
#include "routing/topology.h"

namespace mcring {

struct View {
  [[nodiscard]] bool is_licensed(TimePoint now) const { return now < until; }

  // Whether other proxies may have moved on so far that a write answered now went to the wrong place.
  [[nodiscard]] bool is_overdue(TimePoint now) const { return now - timing::overtime >= until; }

  [[nodiscard]] Link& link(NodeId node, unsigned lane) const { return *links[node * lanes + lane]; }

  std::shared_ptr<const Topology> topology;
  TimePoint until = long_ago;
  std::vector<Link*> links;  // By node, then lane.
  std::size_t lanes = 0;
  std::size_t users = 0;  // Clients with requests under way, and plans.
  std::size_t plans = 0;
};

}  // namespace mcring
