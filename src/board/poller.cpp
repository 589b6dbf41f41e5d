#include "board/poller.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "board/keys.h"

namespace mcring {
namespace {

constexpr std::size_t glanced_members = 3;
constexpr Duration retry = timing::poll / 5;
constexpr Duration restore_time = 2 * timing::poll;  // For any running proxy to put a lost board back.

bool holds_later_format(const Sighting& sighting) {
  return sighting.copy && std::holds_alternative<LaterFormat>(sighting.copy->content);
}

std::string no_meta_reason(const Sighting& sighting) {
  return fmt::format("backend {} has no meta commands; use memcached 1.6 or later",
                     sighting.backend.to_string());
}

}  // namespace

Poller::Poller(Messenger& messenger, std::string name, std::uint64_t seed, Duration grace)
    : messenger_(messenger), name_(std::move(name)), random_(seed), grace_(grace) {}

void Poller::want(RingConfig ring) {
  next_wanted_ = std::move(ring);
  next_round_ = long_ago;
}

bool Poller::report(const Chores& chores, const Progress& scan) {
  const bool same_board = chores.board == chores_.board;
  const bool more_done = (chores.scanned && !(same_board && chores_.scanned)) ||
                         (chores.old_requests_done && !(same_board && chores_.old_requests_done));
  if (driver_ && more_done) next_round_ = long_ago;
  chores_ = chores;
  scan_ = scan;
  return driver_ && more_done;
}

TimePoint Poller::run(TimePoint now, WallTime wall) {
  for (;;) {
    if (poll_) {
      if (!poll_->run(now)) return poll_->wake_at();
      survey_ = std::move(poll_->survey());
      poll_.reset();
      if (now < survey_.sent + timing::licence) conclude(now);
    } else if (writes_) {
      if (now < writes_->ends()) return writes_->ends();
      finish_writes(now);
    } else {
      const bool troubled = !renewed_ && licence_.plain_because.empty();
      const TimePoint next = std::min(next_round_, survey_.sent + (troubled ? retry : timing::poll));
      if (now < next) return next;
      begin_round(now, wall);
    }
  }
}

void Poller::begin_round(TimePoint now, WallTime wall) {
  if (next_wanted_) wanted_ = *std::exchange(next_wanted_, std::nullopt);
  const bool after_gap = now >= survey_.sent + timing::licence;
  out_of_touch_ = out_of_touch_ || after_gap;
  // Without a licence three members are too few: they may be the ones that have missed every edit.
  if (!record_ || after_gap || (mode_ == Mode::glance && now >= licence_.until)) mode_ = Mode::search;
  if (mode_ != Mode::drive) {
    driver_.reset();
  } else if (!driver_) {
    const auto since = std::chrono::duration_cast<std::chrono::milliseconds>(wall.time_since_epoch());
    driver_.emplace(Claim{static_cast<std::uint64_t>(since.count()), random_() >> 11U, name_}, grace_, now);
  }
  Questions questions{
      .random = random_(), .thorough = mode_ != Mode::glance, .unlicensed = now >= licence_.until};
  if (driver_) questions.claim = encode_claim(*claim());
  if (record_ && record_->board.newest_ring() == wanted_) questions.keep = name_;
  poll_.emplace(messenger_, mode_ == Mode::glance ? next_members() : contacts(), std::move(questions),
                known_copies(), now);
  next_round_ = never;
  renewed_ = false;
}

Addresses Poller::next_members() {
  Addresses chosen;
  while (chosen.size() < std::min(glanced_members, record_->members.size())) {
    if (rotation_.empty()) {
      rotation_.assign(record_->members.begin(), record_->members.end());
      std::ranges::shuffle(rotation_, random_);
    }
    chosen.insert(std::move(rotation_.back()));
    rotation_.pop_back();
  }
  return chosen;
}

Addresses Poller::contacts() const {
  Addresses addresses = addresses_of(wanted_);
  if (record_) addresses.insert(record_->audience.begin(), record_->audience.end());
  return addresses;
}

KnownCopies Poller::known_copies() const {
  KnownCopies known;
  if (record_) known.emplace(record_->fingerprint, record_);
  for (const Sighting& sighting : survey_.sightings) {
    // The flags of anything but a valid board say nothing of its text.
    if (sighting.record() != nullptr) known.emplace(sighting.copy->fingerprint, sighting.copy->content);
  }
  return known;
}

void Poller::conclude(TimePoint now) {
  const std::vector<Sighting>& sightings = survey_.sightings;
  const auto later = std::ranges::find_if(
      sightings, [&](const Sighting& one) { return is_member(one) && holds_later_format(one); });
  if (later != sightings.end()) {
    return route_plainly(
        fmt::format("the board on {} is from a later release; upgrade mcring", later->backend.to_string()));
  }
  const RecordPtr surveyed = record_;
  adopt(now);
  if (record_ && std::ranges::any_of(
                     sightings, [&](const Sighting& one) { return is_member(one) && one.holds(*record_); })) {
    renew();
  }
  if (record_ != surveyed && (mode_ == Mode::drive || !renewed_)) {
    // The new board can name backends that this poll has not asked.
    if (mode_ == Mode::glance) mode_ = Mode::search;
    next_round_ = now;
  } else if (mode_ != Mode::glance && awaits_board(now)) {
    mode_ = Mode::search;
  } else if (!record_) {
    found(now);
  } else if (mode_ == Mode::drive) {
    drive(now);
  } else {
    choose_mode(now);
  }
}

// A backend that has come from another pool may hold any board, so the nearest witnesses decide.
void Poller::adopt(TimePoint now) {
  enum class Witness : std::uint8_t { signpost, own_member, our_audience };
  const auto kind_of = [&](const Sighting& sighting) {
    if (record_ && record_->audience.contains(sighting.backend)) return Witness::our_audience;
    return sighting.record()->members.contains(sighting.backend) ? Witness::own_member : Witness::signpost;
  };
  Witness needed = now < licence_.until ? Witness::our_audience : Witness::signpost;
  if (!licence_.plain_because.empty()) needed = Witness::own_member;
  const Sighting* best = nullptr;
  for (const Sighting& sighting : survey_.sightings) {
    if (sighting.record() == nullptr || kind_of(sighting) < needed) continue;
    if (best == nullptr || kind_of(sighting) > needed || sighting.record()->outranks(*best->record()))
      best = &sighting;
    needed = kind_of(sighting);
  }
  if (best == nullptr || (record_ && best->holds(*record_))) return;
  // If every copy was lost while this proxy slept, the others have gone on from an older board.
  const bool overtaken = out_of_touch_ && best->claim;
  if (!record_ || overtaken || best->record()->outranks(*record_))
    take(std::get<RecordPtr>(best->copy->content));
}

void Poller::take(RecordPtr record) {
  record_ = std::move(record);
  rotation_.clear();
  renewed_ = false;
}

bool Poller::is_member(const Sighting& sighting) const {
  return !record_ || record_->members.contains(sighting.backend);
}

// With no board in sight and no licence, this proxy's own idea of the pool may be long out of date.
bool Poller::awaits_board(TimePoint now) {
  const std::vector<Sighting>& sightings = survey_.sightings;
  const bool board_seen =
      std::ranges::any_of(sightings, [](const Sighting& one) { return one.record() != nullptr; });
  if (board_seen || now < licence_.until || std::ranges::none_of(sightings, &Sighting::answered)) {
    boardless_since_ = never;
    return false;
  }
  boardless_since_ = std::min(boardless_since_, now);
  const bool as_in_file =
      !record_ || (!out_of_touch_ && !record_->board.to && record_->board.from == wanted_);
  const bool board_may_come = std::ranges::any_of(
      sightings, [](const Sighting& one) { return one.flushed || one.contact == Contact::pending; });
  return (board_may_come || !as_in_file) && now < boardless_since_ + restore_time;
}

void Poller::choose_mode(TimePoint now) {
  const std::vector<Sighting>& sightings = survey_.sightings;
  const auto claimed =
      std::ranges::find_if(sightings, [](const Sighting& one) { return one.claim.has_value(); });
  seen_claim_ = claimed == sightings.end() ? std::nullopt : claimed->claim;
  if (renewed_ && seen_claim_) {
    mode_ = Mode::glance;
  } else if (mode_ == Mode::glance) {
    mode_ = Mode::search;
    next_round_ = now;
  } else {
    const bool needs_repair = !renewed_ && std::ranges::any_of(sightings, [&](const Sighting& one) {
      return is_member(one) && one.answered();
    });
    if (!needs_repair && (seen_claim_ || !survey_.has_quorum(addresses_of(wanted_)))) return;
    mode_ = Mode::drive;
    next_round_ = now;
  }
}

// One backend decides between founders that start together.
void Poller::found(TimePoint now) {
  const std::vector<Sighting>& sightings = survey_.sightings;
  if (const auto old = std::ranges::find_if(sightings, &Sighting::lacks_meta); old != sightings.end()) {
    return route_plainly(no_meta_reason(*old));
  }
  const auto first = std::ranges::find_if(sightings, [&](const Sighting& one) {
    return one.answered() && !refused_founding_.contains(one.backend);
  });
  if (first == sightings.end()) return refused_founding_.clear();
  write(encode_board({.version = survey_.highest_version() + 1, .from = wanted_}),
        {static_cast<std::size_t>(first - sightings.begin())}, now);
}

void Poller::drive(TimePoint now) {
  driver_->observe(survey_, *record_, wanted_);
  if (driver_->must_resign()) {
    mode_ = Mode::glance;
  } else if (std::optional<Board> edited = driver_->edit(survey_, *record_, wanted_, chores_)) {
    take(encode_board(std::move(*edited)));
    next_round_ = now;
  }
  next_round_ = std::min(next_round_, driver_->next_chance(survey_.sent));

  std::vector<std::size_t> behind;
  for (std::size_t index = 0; index < survey_.sightings.size(); ++index) {
    const Sighting& sighting = survey_.sightings[index];
    if (!sighting.answered() || holds_later_format(sighting)) continue;
    if (sighting.lacks_meta) {
      if (is_member(sighting) && !renewed_ && now >= licence_.until)
        return route_plainly(no_meta_reason(sighting));
    } else if (sighting.record() == nullptr || record_->outranks(*sighting.record())) {
      behind.push_back(index);
    }
  }
  write(record_, behind, now);
}

void Poller::write(RecordPtr record, const std::vector<std::size_t>& sightings, TimePoint now) {
  written_ = std::move(record);
  writes_.emplace(now, true);
  for (const std::size_t index : sightings) {
    const Sighting& sighting = survey_.sightings[index];
    writes_->add(index, messenger_.send(sighting.backend, write_requests(*written_, sighting)));
  }
}

void Poller::finish_writes(TimePoint now) {
  const bool founding = !record_;
  std::string refusal;
  const std::optional<Inquiry> writes = std::exchange(writes_, std::nullopt);
  for (const auto& [index, response] : writes->parts()) {
    const Sighting& sighting = survey_.sightings[index];
    if (response->contact != Contact::answered || !is_member(sighting)) continue;
    const Answer& answer = response->answers.front();
    if (answer.is(ReplyKind::meta_done)) {
      if (founding) take(written_);
      renew();
    } else if (is_error(answer.kind)) {
      refusal = fmt::format("backend {} does not store the board: {}", sighting.backend.to_string(),
                            MetaReply(answer.bytes, keys::board).line());
      if (founding) refused_founding_.insert(sighting.backend);
    }
  }
  const bool others_to_try = founding && std::ranges::any_of(survey_.sightings, [&](const Sighting& one) {
                               return one.answered() && !refused_founding_.contains(one.backend);
                             });
  if (founding && (renewed_ || (others_to_try && !refusal.empty()))) {
    next_round_ = now;
  } else if (!refusal.empty() && !renewed_ && now >= licence_.until) {
    route_plainly(std::move(refusal));
  }
}

void Poller::renew() {
  renewed_ = true;
  out_of_touch_ = false;
  licence_ = {.record = record_, .until = survey_.sent + timing::licence};
}

// It forgets the board, because keys will no longer be where that says.
void Poller::route_plainly(std::string reason) {
  take(nullptr);
  driver_.reset();
  seen_claim_.reset();
  refused_founding_.clear();
  licence_ = {.plain_because = std::move(reason)};
}

std::optional<Claim> Poller::claim() const {
  if (!driver_) return seen_claim_;
  Claim claim = driver_->claim();
  if (claim.progress.problem.empty()) claim.progress.problem = scan_.problem;
  claim.progress.backends_left = scan_.backends_left;
  claim.progress.keys_swept = scan_.keys_swept;
  return claim;
}

void Poller::retire() {
  if (!driver_) return;
  driver_.reset();
  for (const Address& backend : contacts()) {
    static_cast<void>(messenger_.send(backend, {meta_request(Command::meta_delete, keys::driver)}));
  }
}

}  // namespace mcring
