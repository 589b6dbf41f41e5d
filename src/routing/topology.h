// Where requests go under one board: one ring, or two during a handoff. It is immutable, and threads share
// it.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "board/board.h"
#include "routing/placement.h"

namespace mcring {

struct Route {
  Position position;
  NodeId from;
  NodeId to;

  [[nodiscard]] bool moves() const { return from != to; }
};

class Topology {
 public:
  struct Node {
    std::string name;
    Address address;
    std::uint64_t salt;  // For its CAS tokens.
  };

  struct Settings {
    Duration timeout{};
    std::size_t max_value_size = 0;
    Stage stage = Stage::stable;
    std::uint64_t serial = 0;  // Rises with each topology of a process.
    std::shared_ptr<std::atomic<std::uint64_t>> moved_keys = std::make_shared<std::atomic<std::uint64_t>>();
  };

  // Without `to` no key moves, and there may be no aliases.
  Topology(Settings settings, std::shared_ptr<const Placement> from,
           std::shared_ptr<const Placement> to = nullptr, const Aliases& aliases = {});

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  [[nodiscard]] bool moves_keys() const { return to_ != nullptr; }

  [[nodiscard]] Route route(std::string_view key) const {
    const Position position = from_->position(key);
    const NodeId owner = from_->owner(position);
    if (moves_keys()) [[unlikely]]
      return route_on_both(key, position, owner);
    return {position, owner, owner};
  }

 private:
  [[nodiscard]] Route route_on_both(std::string_view key, Position position, NodeId old_owner) const;

  Settings settings_;
  std::shared_ptr<const Placement> from_;
  std::shared_ptr<const Placement> to_;
  std::vector<Node> nodes_;  // One for each server. With one ring, in its order.
  std::vector<NodeId> from_nodes_;
  std::vector<NodeId> to_nodes_;
};

// What the board's thread gives each worker, twice a second.
struct Grant {
  std::shared_ptr<const Topology> topology;
  TimePoint until = long_ago;  // Requests may start before then.

  bool operator==(const Grant&) const = default;
};

}  // namespace mcring
