// One thread's use of one topology: its licence and its links. It lasts until its last request has ended.
#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <vector>

#include "board/timing.h"
#include "proxy/link.h"
#include "proxy/listed_keys.h"
#include "routing/topology.h"

namespace mcring {

class Plan;

// What a view's plans have taken on. Any write can have a whole stored value to move, so they are limited
// too.
struct Backlog {
  static constexpr std::size_t max_carriers = 64;

  [[nodiscard]] bool is_congested() const { return writes >= 4 * max_carriers || bytes >= 8 * mib; }
  [[nodiscard]] bool is_full() const { return bytes >= 256 * mib; }

  std::size_t writes = 0;
  std::size_t bytes = 0;
  std::size_t carriers = 0;  // Plans that are fetching or copying a value.
  std::deque<Plan*> awaiting_room;
};

struct View {
  [[nodiscard]] bool is_licensed(TimePoint now) const { return now < until; }

  // Whether other proxies may have moved on so far that a write answered now went to the wrong place.
  [[nodiscard]] bool is_overdue(TimePoint now) const { return now - timing::overtime >= until; }

  [[nodiscard]] Link& link(NodeId node, unsigned lane) const { return *links[node * lanes + lane]; }

  std::shared_ptr<const Topology> topology;
  const NearTerms* near = topology->settings().near.get();
  TimePoint until = long_ago;
  std::vector<Link*> links;  // By node, then lane.
  std::size_t lanes = 0;
  std::size_t users = 0;  // Clients with requests under way, and plans.
  Backlog backlog;
  ListedKeys listed;
};

}  // namespace mcring
