// One proxy's part in its pool: it turns the file and the board into grants for the workers, and cleans,
// sweeps, readmits and balances backends while it drives. It has no socket or clock, and stays on one thread.
#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "board/poller.h"
#include "handoff/balancer.h"
#include "handoff/courier.h"
#include "handoff/near_switch.h"
#include "handoff/readmission.h"
#include "handoff/scan.h"
#include "handoff/wish.h"

namespace mcring {

class Coordinator {
 public:
  struct Setup {
    std::string name;  // Of this proxy.
    std::uint64_t seed = 0;
    std::vector<Sketch*> sketches;                           // One for each worker.
    std::shared_ptr<std::atomic<std::uint64_t>> moved_keys;  // Counts the moves that requests make.
    // Only a simulation changes these.
    Duration grace = timing::grace;
    std::size_t dump_capacity = Dump::default_capacity;
    Worth worth;
  };

  Coordinator(Surroundings& surroundings, Setup setup, Wish wish);

  // What workers start with. It has no licence, unless handoffs are off.
  [[nodiscard]] const Grant& first_grant() const { return grant_; }

  // The board behind the latest grant, if any.
  [[nodiscard]] const RecordPtr& granted() const { return granted_; }

  // Those of the wish and of the board.
  [[nodiscard]] Addresses backends() const;

  // Each of these asks to be woken.
  void configure(Wish wish);
  void on_oldest_topology(std::size_t worker, std::uint64_t serial);

  void stop();

  // Call when woken, and by the time that it returns.
  [[nodiscard]] TimePoint run(TimePoint now, WallTime wall);

  // After stop(): whether it has left nothing behind that others would have to wait out.
  [[nodiscard]] bool has_stopped();

 private:
  void take(Wish wish);
  void step_down();
  void erase_board();
  [[nodiscard]] TimePoint run_chores(TimePoint now);
  [[nodiscard]] TimePoint run_scan(TimePoint now);
  [[nodiscard]] TimePoint run_readmissions(TimePoint now);
  [[nodiscard]] TimePoint run_balancer(TimePoint now);
  void start_scan(TimePoint now);
  void update_grant();
  void update_report(TimePoint now);
  [[nodiscard]] std::shared_ptr<const Topology> make_topology(const Board* board);
  [[nodiscard]] std::shared_ptr<const Placement> place(const RingConfig& ring);
  [[nodiscard]] Topology::Settings settings(Stage stage) const;
  [[nodiscard]] Licence licence() const;

  Surroundings& surroundings_;
  Setup setup_;
  Wish wish_;
  Courier courier_;
  std::optional<Poller> poller_;  // Unless handoffs are off.
  Balancer balancer_;
  std::unique_ptr<Scan> scan_;
  Progress scan_progress_;
  std::list<Readmission> readmissions_;
  RecordPtr readmitting_under_;

  std::vector<std::shared_ptr<const Placement>> placements_;  // Those that may be needed again.
  Grant grant_;
  RecordPtr granted_;
  bool wish_is_new_ = true;
  std::uint64_t serial_ = 0;
  std::vector<std::uint64_t> oldest_in_use_;  // By worker.
  NearSwitch near_;
  HandoffReport report_;
  TimePoint started_ = never;  // The first run of the poller.
  bool stopped_ = false;
};

}  // namespace mcring
