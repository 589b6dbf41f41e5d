// Decides when the board may take its next step. It lives as long as this proxy drives.
//
// Safety does not rest on there being one driver: each step needs a grace that this one has itself watched.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "board/solitude.h"
#include "board/survey.h"
#include "board/timing.h"
#include "board/triage.h"

namespace mcring {

// What this proxy has finished under a board.
struct Chores {
  RecordPtr board;
  bool scanned = false;            // The clean or the sweep, if the stage has one.
  bool old_requests_done = false;  // Those begun under an earlier board.
  Readmissions readmissions;
  std::optional<Overflows> overflows;  // If the copies of hot keys should change.
};

// What a proxy's file asks for.
struct Wanted {
  RingConfig ring;
  bool failover = true;
  bool follows_dns = false;  // It is DNS that has changed the ring, and not an edit.
  std::string pool;          // As on the board.
};

class Driver {
 public:
  Driver(Messenger& messenger, const Solitude& solitude, Claim claim, Duration grace, TimePoint now)
      : solitude_(solitude),
        claim_(std::move(claim)),
        triage_(messenger, claim_.id),
        grace_(grace),
        began_(now),
        quorum_at_(now),

        unkept_since_(now) {}

  // Takes each survey of the board's audience and the backends of the file.
  void observe(const Survey& survey, const Record& record, const Wanted& wanted, const Chores& chores);
  // The next board, if the survey that it last observed allows one.
  [[nodiscard]] std::optional<Board> edit(const Survey& survey, const Record& record, const Wanted& wanted,
                                          const Chores& chores);
  // No member has room for the board of a handoff. Returns the board to go back to.
  [[nodiscard]] Board back_out(const Record& record, std::string refusal, TimePoint now);

  // When a wait ends, so that a survey sent then may allow an edit.
  [[nodiscard]] TimePoint next_chance(TimePoint after) const;

  [[nodiscard]] bool must_resign() const { return must_resign_; }

  // Whether it may clean or sweep. Two dumps at once stall a backend, so a rival gets time to show itself.
  [[nodiscard]] bool is_in_charge(TimePoint now) const {
    return quorum_at_ >= began_ + 2 * timing::poll && now < quorum_at_ + timing::licence;
  }

  // Whether no request can succeed any more under a board before this one.
  [[nodiscard]] bool has_waited(const Record& record) const {
    return waited_ && calm_board_ == record.fingerprint;
  }
  [[nodiscard]] const Claim& claim() const { return claim_; }
  [[nodiscard]] const Triage& triage() const { return triage_; }

 private:
  [[nodiscard]] bool was_disturbed(const Sighting& sighting, const Record& record) const;
  [[nodiscard]] bool may_advance(const Survey& survey, const Record& record, const RingConfig& wanted,
                                 const Chores& chores) const;
  [[nodiscard]] Board advanced(Board board, const Survey& survey, const RingConfig& wanted);
  [[nodiscard]] bool has_had_grace(const Survey& survey) const;
  [[nodiscard]] bool has_lasted(TimePoint since, const Survey& survey) const;
  [[nodiscard]] std::string find_problem(const Survey& survey, const Record& record,
                                         const RingConfig& wanted) const;

  const Solitude& solitude_;
  Claim claim_;
  Triage triage_;
  Duration grace_;
  TimePoint began_;
  TimePoint quorum_at_;

  TimePoint calm_since_ = never;  // No backend has shown another board, or another proxy's hand.
  TimePoint unkept_since_;        // No proxy has asked to keep the newest ring.
  bool waited_ = false;
  std::uint32_t calm_board_ = 0;
  std::optional<Address> disturber_;  // The backend that last ended a calm.
  unsigned calms_ended_ = 0;          // Under this board, each before a grace had passed.
  std::string refusal_;
  TimePoint refused_until_ = long_ago;
  Addresses claimed_;  // Those that stored its claim in the survey before.
  bool must_resign_ = false;
};

}  // namespace mcring
