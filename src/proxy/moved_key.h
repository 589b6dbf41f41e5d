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
  MovedKey(View& view, std::string_view key, const Route& route, std::function<void(Plan&)> wake)
      : Plan(view, key, std::move(wake)), route_(route) {}

 private:
  enum class State : std::uint8_t { idle, reading_from, reading_to, planning, running, awaiting_room };

  void advance(std::vector<Answer> answers, const Turn& turn) override;
  void begin(const Turn& turn);
  void after_old_owner(const std::vector<Answer>& answers, TimePoint now);
  void after_new_owner(std::vector<Answer> answers, TimePoint now);
  void continue_write(std::vector<Answer> answers, const Turn& turn);
  void perform(WritePlan::Step step, const Turn& turn);
  void end_write(bool succeeded, const Turn& turn);
  void let_reads_pass();
  void send_batch(Side side, bool reads_only, TimePoint now);
  void send_job(const Job& job, Side side, TimePoint now);
  void answer_batch(const std::vector<Answer>& answers, TimePoint now);
  std::size_t send_to(Side side, const Request& request, const Bytes& data, TimePoint now);

  Route route_;
  State state_ = State::idle;
  std::vector<std::size_t> batch_;  // For each job at the front of the queue, the index of its answer.
  std::size_t largest_reply_ = 0;   // Of the batch before, if there was one.
  bool old_owner_interrupted_ = false;
  bool wants_move_ = false;

  std::optional<WritePlan> write_;
  WritePlan::Step held_step_{};  // While it awaits room.
  TimePoint write_began_;
  std::vector<Answer> results_;  // Held until the lock is known to have lasted.
};

}  // namespace mcring
