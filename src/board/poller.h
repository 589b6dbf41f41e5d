// One proxy's dealings with the board: it reads it, founds or repairs it, and drives if nobody else does.
// A round is a poll and then any writes. It has no socket or clock, and stays on one thread.
//
//   glance (3 members) --in doubt--> search (all backends) --needed--> drive (all, with a claim)
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "board/driver.h"
#include "board/poll.h"

namespace mcring {

// What a proxy may route by.
struct Licence {
  RecordPtr record;  // Null before the first, and under plain routing.
  TimePoint until = long_ago;
  std::string plain_because;  // If not empty, there can be no board, and the file decides.
};

class Poller {
 public:
  // `name` is what other proxies call this one in their logs.
  Poller(Messenger& messenger, std::string name, std::uint64_t seed, Duration grace);

  // Must precede the first run.
  void want(Wanted wanted);

  // Call when a response has come, and by the time that it returns.
  [[nodiscard]] TimePoint run(TimePoint now, WallTime wall);

  // `scan` is what the clean or the sweep has to tell. Returns whether to run it again at once.
  [[nodiscard]] bool report(const Chores& chores, const Progress& scan);

  // Lets another proxy drive at once.
  void resign();

  [[nodiscard]] const Licence& licence() const { return licence_; }
  [[nodiscard]] const RecordPtr& record() const { return record_; }  // It can be ahead of the licence.
  [[nodiscard]] const Driver* driver() const { return driver_ ? &*driver_ : nullptr; }
  [[nodiscard]] bool seems_alone() const { return solitude_.is_likely(); }
  [[nodiscard]] Claim claim() const;  // Of whoever drives. Without a name if nobody does.

 private:
  enum class Mode : std::uint8_t { glance, search, drive };

  void begin_round(TimePoint now, WallTime wall);
  [[nodiscard]] Questions questions(TimePoint now);
  [[nodiscard]] Addresses contacts() const;
  [[nodiscard]] Addresses next_members();
  [[nodiscard]] KnownCopies known_copies() const;
  void conclude(TimePoint now);
  void merge_into(const RecordPtr& other, TimePoint now);
  [[nodiscard]] bool is_held() const;
  void adopt(TimePoint now);
  void take(RecordPtr record);
  [[nodiscard]] bool can_license(const Sighting& sighting) const;
  [[nodiscard]] bool awaits_board(TimePoint now);
  void follow_claim(const Claim& claim, TimePoint now);
  void choose_mode(TimePoint now);
  [[nodiscard]] bool may_renew() const;
  void renew();
  void route_plainly(std::string reason);

  // In poller_writes.cpp.
  void found();
  void drive(TimePoint now);
  void write(RecordPtr record, const std::vector<std::size_t>& sightings);
  void finish_writes(TimePoint now);

  Messenger& messenger_;
  std::string name_;
  std::mt19937_64 random_;
  Duration grace_;
  Wanted wanted_;
  std::optional<Wanted> next_wanted_;  // The round under way has not asked its backends.
  Chores chores_;
  Progress scan_;

  RecordPtr record_;
  Licence licence_;
  Solitude solitude_;
  std::optional<Driver> driver_;
  Claim seen_claim_;
  Addresses vouch_;                // Those of its suspects that answer this proxy.
  std::vector<Address> rotation_;  // The members that it has yet to glance at.
  Addresses refused_founding_;
  TimePoint boardless_since_ = never;
  TimePoint abstains_until_ = long_ago;  // To let a proxy drive that reaches more backends.
  bool out_of_touch_ = false;            // It has missed rounds, and not been licensed since.

  Mode mode_ = Mode::search;
  TimePoint next_round_ = long_ago;
  std::optional<Poll> poll_;
  Survey survey_;
  bool renewed_ = false;  // By this round.
  std::optional<Inquiry> writes_;
  RecordPtr written_;
};

}  // namespace mcring
