#include "board/driver.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "board/gains.h"

namespace mcring {
namespace {

// Counters start at random, so two that are this close are one counter.
constexpr std::uint64_t same_counter = 1'000'000;
constexpr Duration retry_after_refusal = std::chrono::seconds(30);
constexpr unsigned calms_worth_a_word = 4;

Aliases find_aliases(const Survey& survey, const Addresses& preferred) {
  std::vector<std::pair<std::uint64_t, Address>> counts;
  for (const Sighting& sighting : survey.sightings) {
    if (sighting.polls) counts.emplace_back(*sighting.polls, sighting.backend);
  }
  std::ranges::sort(counts);
  Aliases aliases;
  for (auto first = counts.begin(); first != counts.end();) {
    const auto last = std::find_if(
        first, counts.end(), [&](const auto& count) { return count.first - first->first > same_counter; });
    auto chosen =
        std::find_if(first, last, [&](const auto& count) { return preferred.contains(count.second); });
    if (chosen == last) chosen = first;
    for (; first != last; ++first) {
      if (first != chosen) aliases.emplace(first->second, chosen->second);
    }
  }
  return aliases;
}

std::string find_obstacle(const Survey& survey, const Addresses& present, const RingConfig& wanted) {
  Addresses joining;
  for (const BackendConfig& backend : wanted.backends) {
    if (backend.weight > 0 && !present.contains(backend.address)) joining.insert(backend.address);
  }
  for (const Sighting& sighting : survey.sightings) {
    const std::string address = sighting.backend.to_string();
    if (sighting.lacks_meta) {
      return fmt::format("backend {} has no meta commands; use memcached 1.6 or later, or 'handoff: false'",
                         address);
    }
    if (sighting.in_other_pool || (!sighting.answered() && joining.contains(sighting.backend))) {
      return "the new backend " + sighting.trouble();
    }
  }
  return {};
}

// An address that goes by another's mark would lose its own, so that has to be gone first.
bool hides_mark(const Survey& survey, const Board& board) {
  return std::ranges::any_of(find_aliases(survey, addresses_of(board.from)),
                             [&](const auto& alias) { return board.marks.contains(alias.first); });
}

Board settled_on(Board board, RingConfig ring, std::uint64_t ring_id) {
  board.marks = board.marks_of(addresses_of(ring));
  board.stage = Stage::stable;
  board.from = std::move(ring);
  board.from_id = ring_id;
  board.to.reset();
  board.to_id = 0;
  board.aliases.clear();
  return board;
}

// The clean passes over marked backends, so those have to be emptied when they return.
void void_gainers(Board& board) {
  for (const BackendConfig& gainer : gaining_backends(board.from, board.newest_ring())) {
    const auto mark = board.marks.find(server_of(board.aliases, gainer.address));
    if (mark != board.marks.end()) mark->second.is_void = true;
  }
}

// Writers may stop listing keys only once no driver can trust the list, so that takes two edits.
void retire_journals(Board& board, const Board& before, bool waited) {
  for (auto& [backend, mark] : board.marks) {
    if (!mark.journal_host) continue;
    const Mark* const old = before.mark_of(backend);
    mark.is_void = mark.is_void || !can_host_journal(board, *mark.journal_host);
    if (old == nullptr ? mark.is_void : waited && old->is_void) mark.journal_host.reset();
  }
}

}  // namespace

void Driver::observe(const Survey& survey, const Record& record, const Wanted& wanted, const Chores& chores) {
  const bool quorum = survey.missing_quorum(wanted.ring, record.board).empty();
  if (quorum) quorum_at_ = survey.sent;
  must_resign_ = survey.sent > quorum_at_ + timing::lease;
  const bool new_board = std::exchange(calm_board_, record.fingerprint) != record.fingerprint;
  if (new_board) calm_since_ = never;
  if (new_board || has_lasted(calm_since_, survey)) calms_ended_ = 0;

  triage_.observe(survey, record, quorum, wanted.failover);
  claim_.suspects = triage_.suspects();

  bool calm = quorum;
  std::string keeper = record.board.newest_ring() == wanted.ring ? claim_.name : "";
  Addresses claimed;
  for (const Sighting& sighting : survey.sightings) {
    if (sighting.claim && sighting.claim->is_senior_to(claim_)) must_resign_ = true;
    // The same name stays, so that the status does not take turns between several.
    if (keeper.empty() || (!sighting.keeper.empty() && sighting.keeper == claim_.progress.held_by))
      keeper = sighting.keeper;
    if (was_disturbed(sighting, record)) {
      calm = false;
      disturber_ = sighting.backend;
    }
    if (sighting.claim_stored) claimed.insert(sighting.backend);
  }
  claimed_ = std::move(claimed);

  if (!calm && std::exchange(calm_since_, never) != never) ++calms_ended_;
  if (calm) calm_since_ = std::min(calm_since_, survey.ended);
  if (!keeper.empty()) unkept_since_ = survey.ended;
  const bool own_requests_done = chores.board.get() == &record && chores.old_requests_done;
  waited_ = has_lasted(calm_since_, survey) || (calm && solitude_.is_likely() && own_requests_done);

  claim_.progress = {std::move(keeper), find_problem(survey, record, wanted.ring)};
  if (claim_.progress.problem.empty()) claim_.progress.problem = triage_.problem();
}

std::string Driver::find_problem(const Survey& survey, const Record& record, const RingConfig& wanted) const {
  const Board& board = record.board;
  const bool is_at_rest = !board.to && board.from == wanted;
  if (is_at_rest && board.marks.empty()) return {};
  std::string problem = board.to || is_at_rest ? "" : find_obstacle(survey, record.members, wanted);
  if (problem.empty() && survey.sent < refused_until_) problem = refusal_;
  if (problem.empty()) problem = survey.missing_quorum(wanted, board);
  if (problem.empty() && calms_ended_ >= calms_worth_a_word && disturber_) {
    problem = fmt::format(
        "backend {} keeps losing mcring's keys; a change needs 3 s without a flush or their eviction",
        disturber_->to_string());
  }
  return problem;
}

// Whoever writes a board claims first, and whatever loses a board takes the claim too. So while this
// claim stays, an older board cannot have come and gone unseen.
bool Driver::was_disturbed(const Sighting& sighting, const Record& record) const {
  if (!sighting.answered() || !record.audience.contains(sighting.backend)) return false;
  if (sighting.claim && sighting.claim->id != claim_.id) return true;
  // Nothing less is to be expected of one that has failed, and it licenses nobody who knows that.
  if (record.board.mark_of(sighting.backend) != nullptr) return false;
  if (sighting.record() != nullptr && !sighting.holds(record)) return true;
  return !sighting.claim && claimed_.contains(sighting.backend);
}

bool Driver::has_lasted(TimePoint since, const Survey& survey) const {
  return since != never && survey.sent >= since + grace_;
}

bool Driver::has_had_grace(const Survey& survey) const {
  return has_lasted(calm_since_, survey) || (solitude_.is_certain() && waited_);
}

std::optional<Board> Driver::edit(const Survey& survey, const Record& record, const Wanted& wanted,
                                  const Chores& chores) {
  if (calm_since_ == never) return std::nullopt;
  const Chores done = chores.board.get() == &record ? chores : Chores{};
  Marks marks = triage_.revise(record, {wanted.failover, solitude_.is_likely(), waited_, done.readmissions});
  const bool marks_change = marks != record.board.marks;
  // What the clean has done holds only for the marks that it ran under.
  const bool advances =
      (!marks_change || record.board.stage > Stage::clean) && may_advance(survey, record, wanted.ring, done);
  const bool only_spreads = !marks_change && !advances;
  if (only_spreads && !(done.overflows && record.board.allows_spreading() && has_had_grace(survey)))
    return std::nullopt;

  Board board = record.board;
  ++board.version;
  board.spread = only_spreads ? step_towards(board.spread, done.overflows.value_or(Overflows{}),
                                             [this] { return triage_.new_id(); })
                              : paused(std::move(board.spread), waited_);
  board.marks = std::move(marks);
  if (advances) board = advanced(std::move(board), survey, wanted.ring);
  retire_journals(board, record.board, waited_);
  return board;
}

bool Driver::may_advance(const Survey& survey, const Record& record, const RingConfig& wanted,
                         const Chores& chores) const {
  const Board& board = record.board;

  // Its keys are blocked, and each new board would make its readmission wait again.
  const auto is_back = [&](const auto& mark) {
    return mark.second.state == Mark::State::back && record.members.contains(mark.first);
  };
  if (std::ranges::any_of(board.marks, is_back)) return false;
  if (!has_had_grace(survey)) return false;
  if (board.stage == Stage::stable) {
    return board.from != wanted && (solitude_.is_certain() || has_lasted(unkept_since_, survey)) &&
           survey.sent >= refused_until_ && find_obstacle(survey, record.members, wanted).empty() &&
           !hides_mark(survey, board);
  }
  if (board.stage == Stage::clean) return chores.scanned || board.to != wanted;
  return chores.scanned || board.stage != Stage::drain;
}

Board Driver::advanced(Board board, const Survey& survey, const RingConfig& wanted) {
  if (board.stage == Stage::release) return settled_on(board, board.newest_ring(), board.to_id);
  if (board.stage == Stage::clean) {
    if (board.to != wanted) return settled_on(board, board.from, board.from_id);
    void_gainers(board);
  }
  if (board.stage == Stage::stable) {
    // A joining backend may still hold the board of a pool that it was in before.
    board.version = std::max(board.version, survey.highest_version() + 1);
    board.to = wanted;
    board.to_id = triage_.new_id();
    board.aliases = find_aliases(survey, addresses_of(board.from));
  }
  board.stage = static_cast<Stage>(static_cast<unsigned>(board.stage) + 1);
  return board;
}

Board Driver::back_out(const Record& record, std::string refusal, TimePoint now) {
  refusal_ = std::move(refusal) + "; make room there, or change the pool cold with 'handoff: false'";
  refused_until_ = now + retry_after_refusal;
  Board board = settled_on(record.board, record.board.from, record.board.from_id);
  ++board.version;
  return board;
}

TimePoint Driver::next_chance(TimePoint after) const {
  TimePoint next = std::min(solitude_.next_chance(after), triage_.next_chance(after));
  for (const TimePoint since : {calm_since_, unkept_since_}) {
    if (since != never && since + grace_ > after) next = std::min(next, since + grace_);
  }
  return next;
}

}  // namespace mcring
