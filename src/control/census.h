// Asks the backends what they hold, for the admin port. It has no socket or clock, and stays on one thread.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "board/board.h"
#include "board/inquiry.h"

namespace mcring {

struct Holding {
  std::uint64_t items = 0;
  std::uint64_t bytes = 0;
  std::uint64_t limit_bytes = 0;
};

using Holdings = std::map<Address, Holding>;  // Of those that have answered.

class Census {
 public:
  using Done = std::function<void(const Holdings&)>;

  explicit Census(Messenger& messenger) : messenger_(messenger) {}

  // `done` is called from a later run.
  void request(Done done) { waiting_.push_back(std::move(done)); }

  // Call when a response has come, and by the time that it returns. `backends` is used only if it must ask.
  [[nodiscard]] TimePoint run(TimePoint now, const std::function<Addresses()>& backends);

 private:
  void read_answers();

  Messenger& messenger_;
  std::vector<Done> waiting_;
  std::vector<Address> asked_;
  Inquiry inquiry_;
  Holdings holdings_;
  TimePoint outdated_at_ = long_ago;
};

}  // namespace mcring
