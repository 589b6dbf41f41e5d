// Moves the keys that the losing backends still hold, at a limited rate. Only hits depend on it, so it
// gives up on what it cannot reach.
#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_set>

#include "handoff/scan.h"

namespace mcring {

class Sweep final : public Scan, private Requester {
 public:
  Sweep(Surroundings& surroundings, const Task& task, TimePoint now);
  Sweep(const Sweep&) = delete;
  Sweep& operator=(const Sweep&) = delete;
  ~Sweep() override;

  [[nodiscard]] TimePoint run(TimePoint now, const PoolConfig& file) override;
  [[nodiscard]] bool finished() const override {
    return has_lingered_ || (Scan::finished() && !must_linger_ && !skips_blocked_backend());
  }

 private:
  [[nodiscard]] TimePoint work(Dump& dump, TimePoint now, const HandoffConfig& config) override;
  [[nodiscard]] bool is_working() const override { return !moves_.empty(); }
  void do_without(Dump::Outcome outcome, const std::string& reason, TimePoint now,
                  const HandoffConfig& config) override;

  void on_reply(Exchange& exchange, ReplyKind kind, const Payload& reply, TimePoint now) override;
  void on_failure(Exchange& exchange, Failure failure) override;
  void end_move(Exchange& exchange);

  std::unordered_set<Exchange*> moves_;
  std::size_t moving_bytes_ = 0;
  TimePoint next_move_ = long_ago;
  Progress last_progress_;
  TimePoint progressed_at_;
  bool failing_ = false;      // Since it last made progress.
  bool must_linger_ = false;  // A backend refuses dumps, so its keys move only as they are used.
  bool has_lingered_ = false;
};

}  // namespace mcring
