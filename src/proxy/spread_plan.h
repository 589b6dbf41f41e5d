// Serves one key that has copies. The simple reads that are waiting share one fetch, from the owner or from a
// copy that is chosen by its share. A copy holds the owner's reply, be that a hit or a miss.
//
//   read:   copy --empty, and leased--> owner --> fill the copy, if the lease is still there
//   write:  fence the copies --> owner --> delete the copies
//
// The last step takes away any lease or copy that has the old value. The fence only keeps readers from that
// value once others can have seen the new one.
#pragma once

#include <optional>

#include "protocol/known_item.h"
#include "proxy/batch_plan.h"
#include "proxy/cautions.h"
#include "routing/sketch.h"
#include "routing/traffic.h"

namespace mcring {

class SpreadPlan final : public BatchPlan {
 public:
  // Of its thread.
  struct Records {
    Traffic& traffic;
    Sketch& sketch;
    Cautions& cautions;
  };

  SpreadPlan(View& view, std::string_view key, const Route& route, Records records,
             std::function<void(Plan&)> wake)
      : BatchPlan(view, key, route.position, std::move(wake)),
        spread_(*route.spread),
        owner_(route.from),
        records_(records) {}

  // Whether a simple read that is added now will share the fetch of another.
  [[nodiscard]] bool has_reader_waiting();

 private:
  enum class State : std::uint8_t {
    idle,
    reading_copy,
    fetching,
    filling,
    reading,
    fencing,
    running,
    erasing
  };

  void advance(std::vector<Answer> answers, const Turn& turn) override;
  std::size_t send_job(const Job& job, TimePoint now) override;

  void begin_reads(const Turn& turn);
  [[nodiscard]] const SpreadKey::Copy* choose_copy(const Turn& turn) const;
  void after_copy(const Answer& answer, TimePoint now);
  void ask_owner(TimePoint now);
  void after_fetch(std::vector<Answer> answers, TimePoint now);
  void note_uncopyable(TimePoint now);
  void pass_reads_on(TimePoint now);
  void answer_readers(const std::optional<KnownItem>& item, TimePoint now);

  void begin_writes(TimePoint now);
  void end_writes(const std::vector<Answer>& deletes, TimePoint now);

  const SpreadKey& spread_;
  NodeId owner_;
  Records records_;
  State state_ = State::idle;
  std::size_t readers_ = 0;  // The jobs at the front that share the fetch under way.
  const SpreadKey::Copy* copy_ = nullptr;
  std::optional<std::uint64_t> lease_;
  std::vector<Answer> results_;  // The owner's, while copies are filled or deleted.
};

}  // namespace mcring
