// Decides from the driver's polls which backends to mark, and when each mark takes its next step. It also
// makes their journals, and keeps those alive. It lives as long as this proxy drives.
#pragma once

#include <map>
#include <random>
#include <string>

#include "board/messenger.h"
#include "board/survey.h"

namespace mcring {

// For each backend that is back and has been dealt with: why it cannot be used yet, or nothing if it can.
using Readmissions = std::map<Address, std::string>;

inline constexpr std::string_view needs_restart =
    "may hold old values, and refuses both flush_all and dumps; restart it";

class Triage {
 public:
  // What holds for one edit.
  struct Terms {
    bool may_mark = true;  // The file allows new marks.
    bool alone = false;
    bool waited = false;  // No request can succeed under an older board.
    Readmissions readmissions;
  };

  Triage(Messenger& messenger, std::uint64_t seed) : messenger_(messenger), random_(seed) {}

  // Without `quorum` the fault may well be this proxy's, so no silence counts.
  void observe(const Survey& survey, const Record& record, bool quorum, bool may_mark);
  // The marks that the survey last observed calls for.
  [[nodiscard]] Marks revise(const Record& record, const Terms& terms);
  [[nodiscard]] TimePoint next_chance(TimePoint after) const;

  [[nodiscard]] const Addresses& suspects() const { return suspects_; }
  // Whether other proxies keep reaching a backend that this one cannot.
  [[nodiscard]] bool is_sick() const;
  [[nodiscard]] std::string problem() const;
  // Since when no client has used a backend; `never` if that is not known.
  [[nodiscard]] TimePoint down_since(const Address& backend) const;
  [[nodiscard]] std::uint64_t new_id() { return random_() >> 11U; }  // JSON numbers have 53 bits.

 private:
  // Polls in a row with one result.
  struct Streak {
    TimePoint since = never;
    unsigned count = 0;

    void follow(bool holds, TimePoint now) {
      *this = holds ? Streak{std::min(since, now), count + 1} : Streak{};
    }
    [[nodiscard]] bool has_lasted(Duration time, TimePoint now) const {
      return count >= 2 && now >= since + time;
    }
  };

  struct Case {
    Streak answers;
    Streak silences;  // Towards all proxies, as far as is known.
    Streak refusals;
    Streak vouches;  // Since it last answered. Polls without one do not end it.
    TimePoint vouched_at = long_ago;
    Mark prepared;  // Its next mark.
    std::shared_ptr<const Response> journal_made;
    std::shared_ptr<const Response> journal_kept;
    std::optional<std::uint64_t> mark_id;  // Of its latest mark.
    TimePoint marked_at = long_ago;        // When it was last seen with one.
    TimePoint down_since = never;
    unsigned flaps = 0;
    std::string problem;

    [[nodiscard]] Duration recovery() const;
  };

  void examine(Case& patient, const Sighting& sighting, const Survey& survey, bool quorum) const;
  void name_suspects(const Board& board);
  void note_mark(Case& patient, const Mark& mark, const Sighting& sighting) const;
  void prepare_mark(Case& patient, const Survey& survey, const Record& record);
  void keep_journal(Case& patient, const Mark& mark);
  [[nodiscard]] bool has_failed(const Case& patient, bool alone) const;
  [[nodiscard]] std::optional<Mark> first_mark(Case& patient, const Terms& terms) const;
  [[nodiscard]] std::optional<Mark> next_mark(const Address& backend, Case& patient, Mark mark,
                                              const Terms& terms);

  Messenger& messenger_;
  std::mt19937_64 random_;
  std::map<Address, Case> cases_;  // One for each member.
  Addresses suspects_;
  TimePoint now_;
  TimePoint keep_journals_at_ = long_ago;
  bool any_licensor_answers_ = false;
};

// Whether a backend can hold a journal for as long as this board's handoff lasts, and after it.
[[nodiscard]] bool can_host_journal(const Board& board, const Address& backend);

}  // namespace mcring
