#include "board/poller.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "base/log.h"
#include "board/rivals.h"
#include "board/witness.h"

namespace mcring {
namespace {

constexpr std::size_t glanced_members = 3;
constexpr Duration retry = timing::poll / 5;
constexpr Duration restore_time = 2 * timing::poll;  // For any running proxy to put a lost board back.
constexpr Duration founding_time = std::chrono::seconds(5);  // Past that, a live pool fails a backend over.

// A name that has not resolved is left out, or one typing error would hold up every first start.
bool may_hide_pool(const Sighting& sighting) {
  return !sighting.answered() && sighting.contact != Contact::refused &&
         sighting.backend.kind != Address::Kind::host_name;
}

}  // namespace

Poller::Poller(Messenger& messenger, std::string name, std::uint64_t seed, Duration grace)
    : messenger_(messenger), name_(std::move(name)), random_(seed), grace_(grace), solitude_(grace) {}

void Poller::want(Wanted wanted) {
  wanted.ring.backends =
      sorted_by_name(std::move(wanted.ring.backends));  // As a board's, so comparing is quick.
  next_wanted_ = std::move(wanted);
  next_round_ = long_ago;
}

bool Poller::report(const Chores& chores, const Progress& scan) {
  const bool same_board = chores.board == chores_.board;
  const bool more_done = chores.readmissions.size() > chores_.readmissions.size() ||
                         (chores.scanned && !(same_board && chores_.scanned)) ||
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
    driver_.emplace(messenger_, solitude_,
                    Claim{static_cast<std::uint64_t>(since.count()), random_() >> 11U, name_}, grace_, now);
  }
  poll_.emplace(messenger_, mode_ == Mode::glance ? next_members() : contacts(), questions(now),
                known_copies(), now);
  next_round_ = never;
  renewed_ = false;
}

Questions Poller::questions(TimePoint now) {
  Questions questions{
      .random = random_(), .thorough = mode_ != Mode::glance, .unlicensed = now >= licence_.until};
  if (!record_) return questions;
  if (driver_) questions.claim = encode_claim(claim());
  questions.takes_vouch = driver_ && !driver_->claim().suspects.empty();
  questions.vouch = std::exchange(vouch_, {});
  if (record_->board.newest_ring() == wanted_.ring) questions.keep = name_;
  // Any other backend must first show that no other pool is using it.
  questions.writable = record_->audience;
  for (const Sighting& sighting : survey_.sightings) {
    if (sighting.answered()) questions.writable.insert(sighting.backend);
  }
  return questions;
}

Addresses Poller::next_members() {
  Addresses chosen;
  while (chosen.size() < std::min(glanced_members, record_->licensors.size())) {
    if (rotation_.empty()) {
      rotation_.assign(record_->licensors.begin(), record_->licensors.end());
      std::ranges::shuffle(rotation_, random_);
    }
    chosen.insert(std::move(rotation_.back()));
    rotation_.pop_back();
  }
  std::ranges::set_intersection(seen_claim_.suspects, record_->audience, std::inserter(chosen, chosen.end()));
  return chosen;
}

Addresses Poller::contacts() const {
  Addresses addresses = addresses_of(wanted_.ring);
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
      sightings, [&](const Sighting& one) { return can_license(one) && one.holds_later_format(); });
  if (later != sightings.end()) {
    return route_plainly(
        fmt::format("the board on {} is from a later release; upgrade mcring", later->backend.to_string()));
  }
  const RecordPtr surveyed = record_;
  const Claim* const own_claim = driver_ ? &driver_->claim() : nullptr;
  if (const RecordPtr other =
          now < licence_.until ? shun_other_pools(survey_, *record_, wanted_.ring, own_claim) : nullptr) {
    if (wanted_.follows_dns && are_apart(*record_, *other)) return merge_into(other, now);
    take(other);
  }
  solitude_.observe(survey_, record_.get());
  adopt(now);
  if (record_ != surveyed) adopt(now);  // The new board has witnesses of its own.
  if (record_ && may_renew() && is_held()) renew();
  if (record_ != surveyed && (mode_ == Mode::drive || !renewed_)) {
    // The new board can name backends that this poll has not asked.
    if (mode_ == Mode::glance) mode_ = Mode::search;
    next_round_ = now;
  } else if (mode_ != Mode::glance && awaits_board(now)) {
    mode_ = Mode::search;
  } else if (!record_) {
    found();
  } else if (mode_ == Mode::drive) {
    drive(now);
  } else {
    choose_mode(now);
  }
}

// A proxy that started on the new records has founded that pool. It has missed what was written here since.
void Poller::merge_into(const RecordPtr& other, TimePoint now) {
  log::warning("dns: the new backends already have a pool of their own; emptying and joining it");
  for (const Address& backend : other->members)
    static_cast<void>(messenger_.send(backend, {flush_request()}));
  take(other);
  mode_ = Mode::search;
  next_round_ = now;
}

void Poller::adopt(TimePoint now) {
  Witness least = now < licence_.until ? Witness::own : Witness::signpost;
  if (!licence_.plain_because.empty()) least = Witness::member;
  const Sighting* const best = best_witness(survey_, record_.get(), least);
  if (best == nullptr || (record_ && best->holds(*record_))) return;
  // If every copy was lost while this proxy slept, the others have gone on from an older board.
  // A marked backend shows an older one just because it has been away.
  const bool overtaken =
      record_ && out_of_touch_ && std::ranges::any_of(survey_.sightings, [&](const Sighting& one) {
        return one.claim && one.holds(*best->record()) && record_->board.mark_of(one.backend) == nullptr;
      });
  if (!record_ || overtaken || best->record()->outranks(*record_))
    take(std::get<RecordPtr>(best->copy->content));
}

void Poller::take(RecordPtr record) {
  record_ = std::move(record);
  rotation_.clear();
  renewed_ = false;
}

bool Poller::can_license(const Sighting& sighting) const {
  return !record_ || record_->licensors.contains(sighting.backend);
}

bool Poller::is_held() const {
  return std::ranges::any_of(survey_.sightings,
                             [&](const Sighting& one) { return can_license(one) && one.holds(*record_); });
}

// With no board in sight and no licence, this proxy's own idea of the pool may be long out of date.
bool Poller::awaits_board(TimePoint now) {
  const std::vector<Sighting>& sightings = survey_.sightings;
  const bool board_seen =
      std::ranges::any_of(sightings, [](const Sighting& one) { return one.record() != nullptr; });
  // A driver that has watched its board for a grace knows that there is no other. It may have just flushed
  // it.
  const bool is_sure = now < licence_.until || (driver_ && driver_->has_waited(*record_));
  if (board_seen || is_sure || std::ranges::none_of(sightings, &Sighting::answered)) {
    boardless_since_ = never;
    return false;
  }
  boardless_since_ = std::min(boardless_since_, now);
  if (!record_ && std::ranges::any_of(sightings, may_hide_pool))
    return now < boardless_since_ + founding_time;
  const bool as_in_file =
      !record_ || (!out_of_touch_ && !record_->board.to && record_->board.from == wanted_.ring);
  const bool board_may_come = std::ranges::any_of(
      sightings, [](const Sighting& one) { return one.flushed || one.contact == Contact::pending; });
  return (board_may_come || !as_in_file) && now < boardless_since_ + restore_time;
}

// A driver that alone cannot reach a backend must not take it away from the rest.
void Poller::follow_claim(const Claim& claim, TimePoint now) {
  for (const Sighting& sighting : survey_.sightings) {
    if (sighting.answered() && claim.suspects.contains(sighting.backend)) vouch_.insert(sighting.backend);
  }
  if (!std::ranges::includes(seen_claim_.suspects, claim.suspects)) next_round_ = now;
  if (!vouch_.empty()) next_round_ = std::min(next_round_, survey_.sent + timing::poll / 2);
  seen_claim_ = claim;
}

void Poller::choose_mode(TimePoint now) {
  const std::vector<Sighting>& sightings = survey_.sightings;
  // A suspect itself still has the claim from before it became one.
  const auto claimed = std::ranges::max_element(
      sightings, {}, [](const Sighting& one) { return one.claim ? 1 + one.claim->suspects.size() : 0; });
  const bool has_driver = claimed != sightings.end() && claimed->claim;
  if (has_driver) follow_claim(*claimed->claim, now);
  if (renewed_ && has_driver) {
    mode_ = Mode::glance;
  } else if (mode_ == Mode::glance) {
    mode_ = Mode::search;
    next_round_ = now;
  } else {
    const std::string no_quorum = survey_.missing_quorum(wanted_.ring, record_->board);
    const bool change_waits = record_->board.to || record_->board.from != wanted_.ring;
    if (!has_driver) seen_claim_ = {.progress = {.problem = change_waits ? no_quorum : ""}};
    const bool is_lost = !is_held();
    const bool needs_repair = std::ranges::any_of(sightings, [&](const Sighting& one) {
      const bool misleads =
          one.record() != nullptr && !one.holds(*record_) && record_->audience.contains(one.backend);
      return (is_lost && can_license(one) && one.answered()) || (misleads && !has_driver);
    });
    if (!needs_repair && (has_driver || !no_quorum.empty() || now < abstains_until_)) return;
    mode_ = Mode::drive;
    next_round_ = now;
  }
}

// A proxy that has not kept up may be hearing only backends that have missed their own outage.
bool Poller::may_renew() const {
  const auto heard = std::ranges::count_if(survey_.sightings, [&](const Sighting& one) {
    return can_license(one) && (one.answered() || one.contact == Contact::refused);
  });
  const auto asked =
      std::ranges::count_if(survey_.sightings, [&](const Sighting& one) { return can_license(one); });
  const auto licensors = std::ssize(record_->licensors);
  return survey_.sent < licence_.until || (asked == licensors && 2 * heard >= licensors);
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
  seen_claim_ = {};
  refused_founding_.clear();
  licence_ = {.plain_because = std::move(reason)};
}

}  // namespace mcring
