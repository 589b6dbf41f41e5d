// Runs a state machine on a loop: at the end of a turn in which it was woken, and at the time that it asks
// for.
#pragma once

#include <functional>
#include <utility>

#include "net/deadline_sweep.h"
#include "net/flush_list.h"

namespace mcring {

class Runner final : private Flushable, private Timed {
 public:
  // `run` returns when to call it next.
  Runner(FlushList& flushes, DeadlineSweep& deadlines, std::function<TimePoint()> run)
      : flushes_(flushes), deadlines_(deadlines), run_(std::move(run)) {}

  // It goes with the clients, so that what it sends is written in the same turn.
  void wake() { flushes_.add_client(*this); }

 private:
  void flush() override {
    next_ = run_();
    deadlines_.watch(*this, next_);
  }

  [[nodiscard]] TimePoint deadline() const override { return next_; }

  void on_deadline() override {
    next_ = never;
    wake();
  }

  FlushList& flushes_;
  DeadlineSweep& deadlines_;
  std::function<TimePoint()> run_;
  TimePoint next_ = never;
};

}  // namespace mcring
