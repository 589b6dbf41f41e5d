// Runs `flush_all` on every backend. Equal requests that are waiting together share one run.
#pragma once

#include <cstdint>

#include "board/keys.h"
#include "proxy/plan.h"
#include "proxy/retry_list.h"

namespace mcring {

class PoolFlush final : public Plan {
 public:
  PoolFlush(View& view, RetryList& retries, std::function<void(Plan&)> wake)
      : Plan(view, keys::flushed, std::move(wake)), retries_(retries) {}

 private:
  enum class State : std::uint8_t { idle, first_pass, resting, last_pass };

  void advance(std::vector<Answer> answers, const Turn& turn) override;
  void send_pass(TimePoint now);
  void owe_missed_flushes(const std::vector<Answer>& answers);

  RetryList& retries_;
  State state_ = State::idle;
  std::size_t sharing_ = 0;
  Answer outcome_;  // The first fault, if there is one.
};

}  // namespace mcring
