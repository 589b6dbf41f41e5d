// Decides when the board may take its next step. It lives as long as this proxy drives.
//
// Safety does not rest on there being one driver: each step needs a grace that this one has itself watched.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "board/survey.h"
#include "board/timing.h"

namespace mcring {

// What this proxy has finished under a board.
struct Chores {
  RecordPtr board;
  bool scanned = false;            // The clean or the sweep, if the stage has one.
  bool old_requests_done = false;  // Those begun under an earlier board.
};

class Driver {
 public:
  Driver(Claim claim, Duration grace, TimePoint now)
      : claim_(std::move(claim)),
        grace_(grace),
        began_(now),
        quorum_at_(now),
        unkept_since_(now),
        alone_since_(now) {}

  // Takes each survey of the board's audience and the backends of `wanted`, the ring in this proxy's file.
  void observe(const Survey& survey, const Record& record, const RingConfig& wanted);

  // The next board, if the survey that it last observed allows one.
  [[nodiscard]] std::optional<Board> edit(const Survey& survey, const Record& record,
                                          const RingConfig& wanted, const Chores& chores) const;

  // No member has room for the board of a handoff. Returns the board to go back to.
  [[nodiscard]] Board back_out(const Record& record, std::string refusal, TimePoint now);

  // When a wait ends, so that a survey sent then may allow an edit.
  [[nodiscard]] TimePoint next_chance(TimePoint after) const;

  [[nodiscard]] bool must_resign() const { return must_resign_; }

  // Whether it may clean or sweep. Two dumps at once stall a backend, so a rival gets time to show itself.
  [[nodiscard]] bool is_in_charge(TimePoint now) const {
    return quorum_at_ >= began_ + 2 * timing::poll && now < quorum_at_ + timing::licence;
  }

  [[nodiscard]] const Claim& claim() const { return claim_; }

 private:
  // What a backend showed in the survey before.
  struct Trail {
    std::optional<std::uint64_t> polls;
    bool refused = false;
    bool claimed = false;
  };

  [[nodiscard]] bool was_disturbed(const Sighting& sighting, const Record& record) const;
  [[nodiscard]] bool had_company(const Sighting& sighting, const Record& record) const;
  [[nodiscard]] bool has_lasted(TimePoint since, const Survey& survey) const;
  [[nodiscard]] std::string find_problem(const Survey& survey, const Record& record,
                                         const RingConfig& wanted) const;

  Claim claim_;
  Duration grace_;
  TimePoint began_;
  TimePoint quorum_at_;
  TimePoint calm_since_ = never;  // No backend has shown another board, or another proxy's hand.
  TimePoint unkept_since_;        // No proxy has asked to keep the newest ring.
  TimePoint alone_since_;         // No other proxy has polled.
  std::uint32_t calm_board_ = 0;
  std::optional<Address> disturber_;  // The backend that last ended a calm.
  unsigned calms_ended_ = 0;          // Under this board, each before a grace had passed.
  std::string refusal_;
  TimePoint refused_until_ = long_ago;
  std::map<Address, Trail> trails_;
  bool must_resign_ = false;
};

}  // namespace mcring
