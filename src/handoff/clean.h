// Deletes what the gaining backends still hold, from any earlier history, of the keys that they gain.
// Those values may have been replaced since, so a handoff cannot go on until this has finished.
#pragma once

#include <memory>

#include "board/messenger.h"
#include "handoff/eraser.h"
#include "handoff/scan.h"

namespace mcring {

class Clean final : public Scan {
 public:
  Clean(Surroundings& surroundings, Messenger& messenger, const Task& task);

 private:
  [[nodiscard]] TimePoint work(Dump& dump, TimePoint now, const HandoffConfig& config) override;
  [[nodiscard]] bool is_working() const override { return eraser_.is_working(); }
  void do_without(Dump::Outcome outcome, const std::string& reason, TimePoint now,
                  const HandoffConfig& config) override;
  [[nodiscard]] bool owns_keys_now() const;

  Messenger& messenger_;
  Eraser eraser_;
  std::shared_ptr<const Response> flush_;
};

}  // namespace mcring
