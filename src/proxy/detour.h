// Serves one key that is moving, or whose owner has a mark. It takes its queue a batch at a time: reads
// ask the old place and then the new one, and a batch that starts with a write runs under one WritePlan,
// once the key is in the journal of each backend that will miss the write.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "proxy/batch_plan.h"
#include "proxy/retry_list.h"
#include "routing/write_plan.h"

namespace mcring {

class Detour final : public BatchPlan {
 public:
  Detour(View& view, std::string_view key, Position position, Places places, RetryList& retries,
         std::function<void(Plan&)> wake)
      : BatchPlan(view, key, position, std::move(wake)), places_(std::move(places)), retries_(retries) {}

  [[nodiscard]] const Places& places() const { return places_; }

 private:
  enum class State : std::uint8_t {
    idle,
    reading_from,
    reading_to,
    listing,
    spoiling,
    planning,
    running,
    awaiting_room
  };

  void advance(std::vector<Answer> answers, const Turn& turn) override;
  void begin(const Turn& turn);
  void after_old_owner(const std::vector<Answer>& answers, TimePoint now);
  void after_new_owner(std::vector<Answer> answers, TimePoint now);
  [[nodiscard]] bool may_move() const;
  void add_move();
  [[nodiscard]] bool should_move_first(const std::vector<Answer>& answers);
  void list_key(const Turn& turn);
  void after_listing(const Answer& answer, const Turn& turn);
  void continue_write(std::vector<Answer> answers, const Turn& turn);
  void perform(WritePlan::Step step, const Turn& turn);
  void end_write(bool succeeded, const Turn& turn);
  void let_reads_pass();
  void send_batch_to(Side side, State state, TimePoint now);
  std::size_t send_job(const Job& job, TimePoint now) override;

  Places places_;
  RetryList& retries_;
  Side batch_side_ = Side::from;
  const Listing* listing_ = nullptr;  // The one under way.
  State state_ = State::idle;
  bool old_owner_interrupted_ = false;
  bool wants_move_ = false;
  bool has_moved_first_ = false;

  std::optional<WritePlan> write_;
  WritePlan::Step held_step_{};  // While it awaits room.
  TimePoint write_began_;
  std::vector<Answer> results_;  // Held until the lock is known to have lasted.
};

}  // namespace mcring
