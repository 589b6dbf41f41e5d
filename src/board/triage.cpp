#include "board/triage.h"

#include <algorithm>

#include "board/journal.h"
#include "board/timing.h"

namespace mcring {
namespace {

using namespace std::chrono_literals;
using State = Mark::State;

constexpr Duration fail_time = 3 * timing::poll;  // Enough for other proxies to vouch for a suspect.
constexpr Duration second_look = 100ms;
constexpr Duration first_recovery = 3s;
constexpr unsigned max_flaps = 5;
constexpr Duration flap_time = 60s;
constexpr Duration sick_time = 5s;  // Enough to see a failover through first, should every proxy be sick.
constexpr Duration journal_upkeep = 5s;

bool is_in(const RingConfig& ring, const Address& backend) {
  return std::ranges::contains(ring.backends, backend, &BackendConfig::address);
}

}  // namespace

bool can_host_journal(const Board& board, const Address& backend) {
  return board.mark_of(backend) == nullptr && is_in(board.newest_ring(), backend) &&
         (uses_new_ring(board.stage) || is_in(board.from, backend));
}

Duration Triage::Case::recovery() const {
  return first_recovery * (1U << flaps);
}

void Triage::observe(const Survey& survey, const Record& record, bool quorum, bool may_mark) {
  now_ = survey.sent;

  any_licensor_answers_ = false;
  const bool upkeep = now_ >= keep_journals_at_;
  if (upkeep) keep_journals_at_ = now_ + journal_upkeep;
  Addresses servers;
  for (const Address& member : record.members) servers.insert(server_of(record.board.aliases, member));
  std::erase_if(cases_, [&](const auto& entry) { return !servers.contains(entry.first); });
  for (const Sighting& sighting : survey.sightings) {
    if (!servers.contains(sighting.backend)) continue;
    Case& patient = cases_[sighting.backend];
    const Mark* const mark = record.board.mark_of(sighting.backend);
    examine(patient, sighting, survey, quorum);
    if (mark != nullptr) {
      note_mark(patient, *mark, sighting);
      if (upkeep) keep_journal(patient, *mark);
    } else {
      patient.problem.clear();
      any_licensor_answers_ = any_licensor_answers_ || sighting.answered();
      if (may_mark && patient.silences.count > 0 && !patient.journal_made)
        prepare_mark(patient, survey, record);
    }
  }
  name_suspects(record.board);
}

void Triage::examine(Case& patient, const Sighting& sighting, const Survey& survey, bool quorum) const {
  const bool vouched =
      !sighting.answered() && suspects_.contains(sighting.backend) && survey.is_vouched_for(sighting.backend);
  const bool silent = !sighting.answered() && !vouched && quorum && sighting.contact != Contact::hindered;
  patient.answers.follow(sighting.answered(), now_);
  patient.silences.follow(silent, now_);
  patient.refusals.follow(silent && sighting.contact == Contact::refused, now_);
  if (vouched || sighting.answered() || now_ > patient.vouched_at + fail_time)
    patient.vouches.follow(vouched, now_);
  if (vouched) patient.vouched_at = now_;
  if (patient.answers.count > 0) patient.journal_made.reset();
}

// Those that are down come last, since the others are about to be judged.
void Triage::name_suspects(const Board& board) {
  suspects_.clear();
  for (const bool down : {false, true}) {
    for (const auto& [backend, patient] : cases_) {
      if (patient.answers.count > 0 || suspects_.size() == Claim::max_suspects) continue;
      const Mark* const mark = board.mark_of(backend);
      if (down == (mark != nullptr && mark->is_down())) suspects_.insert(backend);
    }
  }
}

void Triage::note_mark(Case& patient, const Mark& mark, const Sighting& sighting) const {
  patient.journal_made.reset();  // It would be out of date by the next outage.
  if (sighting.answered() && !sighting.claim) patient.problem.clear();  // It may have restarted.
  if (patient.mark_id != mark.id) {
    const bool flapped = patient.mark_id && now_ < patient.marked_at + flap_time;
    patient.flaps = flapped ? std::min(patient.flaps + 1, max_flaps) : 0;
    patient.mark_id = mark.id;
    patient.down_since = never;
  }
  patient.marked_at = now_;
  if (mark.is_down() && patient.down_since == never) {
    patient.down_since = now_;
    // One that answered all along, but could not be readmitted, has to serve its back-off too.
    patient.answers.since = std::max(patient.answers.since, now_ - first_recovery);
  }
}

void Triage::prepare_mark(Case& patient, const Survey& survey, const Record& record) {
  patient.prepared = {.id = new_id()};
  const std::vector<Sighting>& sightings = survey.sightings;
  for (std::size_t step = 0; step < sightings.size(); ++step) {
    const Sighting& host = sightings[(patient.prepared.id + step) % sightings.size()];
    if (!host.answered() || !can_host_journal(record.board, host.backend)) continue;
    patient.prepared.journal_host = host.backend;
    patient.journal_made = messenger_.send(host.backend, journal::create(patient.prepared.id));
    return;
  }
}

// Being read also keeps the buckets from eviction.
void Triage::keep_journal(Case& patient, const Mark& mark) {
  const std::shared_ptr<const Response> before = std::exchange(patient.journal_kept, nullptr);
  if (mark.is_void) return;
  if (before && std::ranges::any_of(before->answers, journal::is_overgrown)) {
    static_cast<void>(messenger_.send(*mark.journal_host, {journal::spoil(mark.id)}));
  }
  patient.journal_kept = messenger_.send(*mark.journal_host, journal::keep_alive(mark.id));
}

bool Triage::has_failed(const Case& patient, bool alone) const {
  return (patient.silences.count > 2 && patient.silences.has_lasted(fail_time, now_)) ||
         (alone && patient.refusals.has_lasted(second_look, now_));
}

Marks Triage::revise(const Record& record, const Terms& terms) {
  Marks marks = record.board.marks;
  for (auto& [backend, patient] : cases_) {
    const auto old = marks.find(backend);
    const std::optional<Mark> mark =
        old == marks.end() ? first_mark(patient, terms) : next_mark(backend, patient, old->second, terms);
    if (mark) {
      marks[backend] = *mark;
    } else if (old != marks.end()) {
      marks.erase(old);
    }
  }
  return marks;
}

std::optional<Mark> Triage::first_mark(Case& patient, const Terms& terms) const {
  if (!terms.may_mark || !has_failed(patient, terms.alone)) return std::nullopt;
  const std::shared_ptr<const Response>& made = patient.journal_made;
  if (made && made->contact == Contact::pending) return std::nullopt;
  const auto is_stored = [](const Answer& answer) { return answer.is(ReplyKind::stored); };
  Mark mark = patient.prepared;
  mark.is_void =
      !made || made->contact != Contact::answered || !std::ranges::all_of(made->answers, is_stored);
  if (mark.is_void) mark.journal_host.reset();
  patient.journal_made.reset();
  return mark;
}

// A step to `failing` or `back` only blocks keys, so it needs no wait. Two drivers can each make a step from
// one board, and then both are in use for a while: so no mark can go both to `down` and to none.
std::optional<Mark> Triage::next_mark(const Address& backend, Case& patient, Mark mark, const Terms& terms) {
  if (mark.state == State::failing) {
    if (terms.waited) mark.state = State::down;
    if (patient.flaps == 0 && patient.answers.count >= 2) mark.state = State::back;
  } else if (mark.state == State::down) {
    if (patient.problem != needs_restart &&
        patient.answers.has_lasted(any_licensor_answers_ ? patient.recovery() : 0s, now_))
      mark.state = State::back;
  } else if (terms.waited) {
    const auto outcome = terms.readmissions.find(backend);
    const bool dealt_with = outcome != terms.readmissions.end();
    if (dealt_with) patient.problem = outcome->second;
    if (dealt_with && patient.problem.empty()) return std::nullopt;
    if (dealt_with || has_failed(patient, false)) return Mark{.id = new_id()};
  }
  return mark;
}

TimePoint Triage::next_chance(TimePoint after) const {
  TimePoint next = never;
  const auto consider = [&](const Streak& streak, Duration time) {
    if (streak.count > 0 && streak.since + time > after) next = std::min(next, streak.since + time);
  };
  for (const auto& [backend, patient] : cases_) {
    consider(patient.silences, second_look);
    consider(patient.silences, fail_time);
    if (patient.marked_at == now_) consider(patient.answers, patient.recovery());
  }
  return next;
}

bool Triage::is_sick() const {
  return std::ranges::any_of(
      cases_, [&](const auto& entry) { return entry.second.vouches.has_lasted(sick_time, now_); });
}

std::string Triage::problem() const {
  for (const auto& [backend, patient] : cases_) {
    if (patient.vouches.has_lasted(fail_time, now_))
      return "the driver cannot reach backend " + backend.to_string() + ", which other proxies can";
    // A restart shows in its uptime only if it comes well after the last client's write.
    if (patient.problem == needs_restart && patient.down_since > now_ - first_recovery) continue;
    if (!patient.problem.empty()) return "backend " + backend.to_string() + " " + patient.problem;
  }
  return {};
}

TimePoint Triage::down_since(const Address& backend) const {
  const auto patient = cases_.find(backend);
  return patient == cases_.end() ? never : patient->second.down_since;
}

}  // namespace mcring
