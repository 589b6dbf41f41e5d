// Where requests go under one board: one ring, or two during a handoff. It is immutable, and threads share
// it.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "board/board.h"
#include "routing/near_terms.h"
#include "routing/placement.h"
#include "routing/spread_keys.h"

namespace mcring {

enum class Side : std::uint8_t { from, to };

// Where a key falls on the ring `from`.
struct Spot {
  Position position;
  NodeId owner;  // Among that ring's backends.
};

// The owners of a key.
struct Route {
  Position position;
  NodeId from;
  NodeId to;
  bool is_direct = true;  // It has one owner, which has no mark, and no copies.
  const SpreadKey* spread = nullptr;

  [[nodiscard]] bool moves() const { return from != to; }
};

class Topology {
 public:
  struct Outage {
    Mark::State state;
    std::uint64_t mark_id;
    std::optional<NodeId> journal_host;
  };

  struct Node {
    std::string name;
    Address address;
    std::uint64_t salt;  // For its CAS tokens.
    std::optional<Outage> outage;
  };

  struct Settings {
    Duration timeout{};
    std::size_t max_value_size = 0;
    Stage stage = Stage::stable;
    std::uint64_t serial = 0;  // Rises with each topology of a pool.
    // Counts the keys that plans move under it. A sweep leaves it at this new counter, and reads that.
    std::shared_ptr<std::atomic<std::uint64_t>> moved_keys = std::make_shared<std::atomic<std::uint64_t>>();
    std::shared_ptr<const NearTerms> near;  // If the pool has a near cache.
  };

  struct RingInUse {
    std::shared_ptr<const Placement> placement;
    std::uint64_t id = 0;
    std::vector<NodeId> nodes;  // For each of its backends. The topology fills this in.
  };

  // Without `to` no key moves, and there may be no aliases. Each of `marks` is under its own address.
  Topology(Settings settings, RingInUse from, RingInUse to = {nullptr, 0, {}}, const Aliases& aliases = {},
           const Marks& marks = {}, const Spread& spread = {});

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  [[nodiscard]] bool moves_keys() const { return to_.placement != nullptr; }
  [[nodiscard]] bool has_copies() const { return !spread_.empty(); }
  [[nodiscard]] const RingInUse& ring(Side side) const { return side == Side::from ? from_ : to_; }

  [[nodiscard]] Position position(std::string_view key) const { return from_.placement->position(key); }
  [[nodiscard]] Spot spot(Position position) const { return {position, from_.placement->owner(position)}; }

  [[nodiscard]] Route route(std::string_view key) const { return route(key, spot(position(key))); }
  [[nodiscard]] Route route(std::string_view key, Spot spot) const {
    if (!is_steady_) [[unlikely]]
      return route_in_change(key, spot.position, spot.owner);
    return {spot.position, spot.owner, spot.owner};
  }

 private:
  [[nodiscard]] Route route_in_change(std::string_view key, Position position, NodeId old_owner) const;

  Settings settings_;
  RingInUse from_;
  RingInUse to_;
  std::vector<Node> nodes_;  // One for each server. With one ring, in its order.
  SpreadKeys spread_;
  bool is_steady_;
};

using PlaceRing = std::function<std::shared_ptr<const Placement>(const RingConfig&)>;

// By the rings that the board's stage uses, or by both whatever the stage.
[[nodiscard]] std::shared_ptr<const Topology> topology_of(const Topology::Settings& settings,
                                                          const Board& board, const PlaceRing& place);
[[nodiscard]] std::shared_ptr<const Topology> topology_on_both_rings(const Topology::Settings& settings,
                                                                     const Board& board,
                                                                     const PlaceRing& place);

// What the board's thread gives each worker, twice a second.
struct Grant {
  std::shared_ptr<const Topology> topology;
  TimePoint until = long_ago;  // Requests may start before then.

  bool operator==(const Grant&) const = default;
};

}  // namespace mcring
