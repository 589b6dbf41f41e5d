// Serves one key whose owner differs under the two rings. It takes its queue a batch at a time: reads
// ask the old owner and then the new one, and a batch that starts with a write runs under one WritePlan.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "proxy/plan.h"
#include "routing/write_plan.h"

namespace mcring {

class MovedKey final : public Plan {
 public:
  // A job with this command asks only that the key be moved.
  static constexpr Command move_command = Command::answer;

  MovedKey(View& view, std::string_view key, const Route& route, std::function<void(Plan&)> wake)
      : Plan(view, key, std::move(wake)), route_(route) {}

 private:
  enum class State : std::uint8_t { idle, reading_from, reading_to, preparing, running, finishing };

  void advance(std::vector<Answer> answers, const Turn& turn) override;
  void begin(const Turn& turn);
  void after_old_owner(const std::vector<Answer>& answers, const Turn& turn);
  void perform(const WritePlan::Step& step, const Turn& turn);
  void send_batch(Side side, bool reads_only, TimePoint now);
  void send_job(const Job& job, Side side, TimePoint now);
  void answer_batch(const std::vector<Answer>& answers, TimePoint now);
  void queue_move();
  std::size_t send_to(Side side, const Request& request, const Bytes& data, TimePoint now);

  Route route_;
  State state_ = State::idle;
  std::vector<std::size_t> batch_;  // For each job at the front of the queue, the index of its answer.
  std::optional<WritePlan> write_;
  TimePoint write_began_;
  std::vector<Answer> results_;  // Held until the lock is known to have lasted.
  bool old_owner_interrupted_ = false;
  bool wants_move_ = false;
};

}  // namespace mcring
