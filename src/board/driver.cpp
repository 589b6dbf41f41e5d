#include "board/driver.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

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

Board handing_over(Board board, const RingConfig& wanted, const Survey& survey) {
  // A joining backend may still hold the board of a pool that it was in before.
  board.version = std::max(board.version, survey.highest_version() + 1);
  board.stage = Stage::clean;
  board.to = wanted;
  board.aliases = find_aliases(survey, addresses_of(board.from));
  return board;
}

Board settled_on(Board board, RingConfig ring) {
  board.stage = Stage::stable;
  board.from = std::move(ring);
  board.to.reset();
  board.aliases.clear();
  return board;
}

}  // namespace

void Driver::observe(const Survey& survey, const Record& record, const RingConfig& wanted) {
  const bool quorum = survey.missing_quorum(addresses_of(wanted)).empty();
  if (quorum) quorum_at_ = survey.sent;
  must_resign_ = survey.sent > quorum_at_ + timing::lease;
  const bool new_board = std::exchange(calm_board_, record.fingerprint) != record.fingerprint;
  if (new_board) calm_since_ = never;
  if (new_board || has_lasted(calm_since_, survey)) calms_ended_ = 0;

  bool calm = quorum;
  bool alone = quorum;
  std::string keeper = record.board.newest_ring() == wanted ? claim_.name : "";
  std::map<Address, Trail> trails;
  for (const Sighting& sighting : survey.sightings) {
    if (sighting.claim && sighting.claim->is_senior_to(claim_)) must_resign_ = true;
    // The same name stays, so that the status does not take turns between several.
    if (keeper.empty() || (!sighting.keeper.empty() && sighting.keeper == claim_.progress.held_by))
      keeper = sighting.keeper;
    if (record.audience.contains(sighting.backend)) {
      if (was_disturbed(sighting, record)) {
        calm = false;
        disturber_ = sighting.backend;
      }
      alone = alone && !had_company(sighting, record);
    }
    trails[sighting.backend] = {sighting.polls, sighting.contact == Contact::refused, sighting.claim_stored};
  }
  trails_ = std::move(trails);

  if (!calm && std::exchange(calm_since_, never) != never) ++calms_ended_;
  if (calm) calm_since_ = std::min(calm_since_, survey.ended);
  if (!alone) alone_since_ = survey.ended;
  if (!keeper.empty()) unkept_since_ = survey.ended;
  claim_.progress = {std::move(keeper), find_problem(survey, record, wanted)};
}

std::string Driver::find_problem(const Survey& survey, const Record& record, const RingConfig& wanted) const {
  const Board& board = record.board;
  if (!board.to && board.from == wanted) return {};
  std::string problem = board.to ? "" : find_obstacle(survey, record.members, wanted);
  if (problem.empty() && survey.sent < refused_until_) problem = refusal_;
  if (problem.empty()) problem = survey.missing_quorum(addresses_of(wanted));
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
  if (!sighting.answered()) return false;
  if (sighting.record() != nullptr && !sighting.holds(record)) return true;
  if (sighting.claim) return sighting.claim->id != claim_.id;
  const auto trail = trails_.find(sighting.backend);
  return trail != trails_.end() && trail->second.claimed;
}

// A counter that was evicted or flushed starts anew at random, so doubt counts as company.
bool Driver::had_company(const Sighting& sighting, const Record& record) const {
  const auto found = trails_.find(sighting.backend);
  if (found == trails_.end()) return record.members.contains(sighting.backend);
  const Trail& trail = found->second;
  if (sighting.contact == Contact::refused) return !trail.refused;
  return !trail.polls || sighting.polls != *trail.polls + 1;
}

bool Driver::has_lasted(TimePoint since, const Survey& survey) const {
  return since != never && survey.sent >= since + grace_;
}

std::optional<Board> Driver::edit(const Survey& survey, const Record& record, const RingConfig& wanted,
                                  const Chores& chores) const {
  const Stage stage = record.board.stage;
  const bool current = chores.board.get() == &record;
  const bool alone = has_lasted(alone_since_, survey) && calm_since_ != never;
  if (stage == Stage::stable && record.board.from == wanted) return std::nullopt;
  if (stage == Stage::stable && !alone && !has_lasted(unkept_since_, survey)) return std::nullopt;
  if (!has_lasted(calm_since_, survey) && !(alone && current && chores.old_requests_done))
    return std::nullopt;

  Board board = record.board;
  ++board.version;
  if (stage == Stage::stable) {
    if (!find_obstacle(survey, record.members, wanted).empty() || survey.sent < refused_until_)
      return std::nullopt;
    return handing_over(std::move(board), wanted, survey);
  }
  if (stage == Stage::clean && board.to != wanted) return settled_on(std::move(board), record.board.from);
  if (stage == Stage::release) return settled_on(std::move(board), record.board.newest_ring());
  if ((stage == Stage::clean || stage == Stage::drain) && !(current && chores.scanned)) return std::nullopt;
  board.stage = static_cast<Stage>(static_cast<unsigned>(stage) + 1);
  return board;
}

Board Driver::back_out(const Record& record, std::string refusal, TimePoint now) {
  refusal_ = std::move(refusal) + "; make room there, or change the pool cold with 'handoff: false'";
  refused_until_ = now + retry_after_refusal;
  Board board = settled_on(record.board, record.board.from);
  ++board.version;
  return board;
}

TimePoint Driver::next_chance(TimePoint after) const {
  TimePoint next = never;
  for (const TimePoint since : {calm_since_, unkept_since_, alone_since_}) {
    if (since != never && since + grace_ > after) next = std::min(next, since + grace_);
  }
  return next;
}

}  // namespace mcring
