// One proxy's part in bounding the load. It sums what its workers have sampled and leaves that on the
// backends for the driver, which says what copies the fleet should have. It has no socket or clock.
#pragma once

#include <optional>
#include <random>
#include <vector>

#include "board/messenger.h"
#include "board/record.h"
#include "routing/load_bound.h"
#include "routing/sketch.h"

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

  Balancer(Messenger& messenger, std::vector<Sketch*> sketches, Worth worth, std::uint64_t seed)
      : messenger_(messenger), sketches_(std::move(sketches)), worth_(worth), random_(seed) {}

  // Call from wake_at() on.
  void run(TimePoint now, const Situation& situation);
  [[nodiscard]] TimePoint wake_at() const { return ran_at_ + Sketch::window; }

  [[nodiscard]] const Heat& own_heat() const { return own_; }
  // What the copies on that board should become, if they should change.
  [[nodiscard]] std::optional<Overflows> overflows(const RecordPtr& record) const {
    return record == revised_ ? overflows_ : std::nullopt;
  }

 private:
  void post(const Heat& heat, const Record& record);
  [[nodiscard]] Heat collect_post(const Situation& situation);
  void hear(const std::set<Complaint>& complaints, const Board& board);
  void revise(const Situation& situation);

  Messenger& messenger_;
  std::vector<Sketch*> sketches_;
  Worth worth_;
  std::mt19937_64 random_;

  Heat own_;  // Both are averages over the last seconds.
  Heat fleet_;
  std::vector<std::shared_ptr<const Response>> post_;
  TimePoint ran_at_ = long_ago;
  // Until when they are left out.
  std::map<Address, TimePoint> barred_hosts_;
  std::map<KeyId, TimePoint> barred_keys_;
  RecordPtr revised_;
  unsigned runs_wanting_change_ = 0;
  std::optional<Overflows> overflows_;
};

}  // namespace mcring
