// One proxy's part in bounding the load. It sums what its workers have sampled and leaves that on the
// backends for the driver, which sums it for the fleet and says what copies there should be. It has no socket
// or clock.
#pragma once

#include <optional>
#include <random>
#include <vector>

#include "board/messenger.h"
#include "board/record.h"
#include "routing/load_bound.h"

namespace mcring {

class Balancer {
 public:
  struct Situation {
    RecordPtr record;  // The board, unless there is none or it moves keys.
    std::shared_ptr<const Placement> placement;
    std::optional<double> bound;
    bool drives = false;
    bool is_alone = false;
    Addresses silent;
  };

  Balancer(Messenger& messenger, std::size_t workers, Worth worth, std::uint64_t seed)
      : messenger_(messenger), worth_(worth), random_(seed), by_worker_(workers) {}

  void take(std::size_t worker, Heat heat) { by_worker_[worker] = std::move(heat); }

  [[nodiscard]] bool is_due(TimePoint now) const { return now >= next_run_; }
  // Call when it is due.
  void run(TimePoint now, const Situation& situation);
  // When it is idle, any later time will do.
  [[nodiscard]] TimePoint wake_at() const { return own_.empty() && fleet_.empty() ? never : next_run_; }

  [[nodiscard]] const Heat& own_heat() const { return own_; }
  // What the copies on that board should become, if they should change.
  [[nodiscard]] std::optional<Overflows> overflows(const RecordPtr& record) const {
    return record == revised_ ? overflows_ : std::nullopt;
  }

 private:
  void post(const Heat& heat, const Record& record);
  [[nodiscard]] Heat collect_post(const Situation& situation);
  void revise(const Situation& situation);

  Messenger& messenger_;
  Worth worth_;
  std::mt19937_64 random_;
  std::vector<Heat> by_worker_;  // The latest of each.
  Heat own_;                     // Both are averages over the last seconds.
  Heat fleet_;
  std::vector<std::shared_ptr<const Response>> post_;
  TimePoint next_run_ = long_ago;
  RecordPtr revised_;
  unsigned runs_wanting_change_ = 0;
  std::optional<Overflows> overflows_;
};

}  // namespace mcring
