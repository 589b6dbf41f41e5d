// The half of a round that changes the backends: founding, editing and repairing the board.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "board/keys.h"
#include "board/poller.h"

namespace mcring {
namespace {

constexpr Duration abstention = timing::lease;

std::string no_meta_reason(const Sighting& sighting) {
  return fmt::format("backend {} has no meta commands; use memcached 1.6 or later",
                     sighting.backend.to_string());
}

}  // namespace

// One backend decides between founders that start together.
void Poller::found() {
  const std::vector<Sighting>& sightings = survey_.sightings;
  if (const auto old = std::ranges::find_if(sightings, &Sighting::lacks_meta); old != sightings.end()) {
    return route_plainly(no_meta_reason(*old));
  }
  const auto first = std::ranges::find_if(sightings, [&](const Sighting& one) {
    return one.answered() && !refused_founding_.contains(one.backend);
  });
  if (first == sightings.end()) return refused_founding_.clear();
  write(encode_board({.version = survey_.highest_version() + 1, .from = wanted_.ring, .pool = wanted_.pool}),
        {static_cast<std::size_t>(first - sightings.begin())});
}

void Poller::drive(TimePoint now) {
  driver_->observe(survey_, *record_, wanted_, chores_);
  if (driver_->triage().is_sick()) {
    mode_ = Mode::glance;
    abstains_until_ = now + abstention;
    return resign();
  }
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
    if (!sighting.answered() || sighting.holds_later_format()) continue;
    if (sighting.lacks_meta) {
      if (can_license(sighting) && !renewed_ && now >= licence_.until)
        return route_plainly(no_meta_reason(sighting));
    } else if (sighting.record() == nullptr || record_->outranks(*sighting.record())) {
      behind.push_back(index);
    }
  }
  write(record_, behind);
}

void Poller::write(RecordPtr record, const std::vector<std::size_t>& sightings) {
  written_ = std::move(record);
  writes_.emplace();
  const Bytes data = sightings.empty() ? Bytes{} : Bytes::join({written_->text, crlf});
  for (const std::size_t index : sightings) {
    const Sighting& sighting = survey_.sightings[index];
    writes_->add(index, messenger_.send(sighting.backend, write_requests(*written_, data, sighting)));
  }
}

void Poller::finish_writes(TimePoint now) {
  const bool founding = !record_;
  std::string refusal;
  const std::optional<Inquiry> writes = std::exchange(writes_, std::nullopt);
  for (const auto& [index, response] : writes->parts()) {
    const Sighting& sighting = survey_.sightings[index];
    if (response->contact != Contact::answered || !can_license(sighting)) continue;
    const Answer& answer = response->answers.front();
    if (answer.is(ReplyKind::meta_done)) {
      if (founding) take(written_);
      if (founding || may_renew()) renew();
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
  } else if (!refusal.empty() && driver_ && record_->board.stage == Stage::clean && !renewed_) {
    take(encode_board(driver_->back_out(*record_, std::move(refusal), now)));
    next_round_ = now;
  } else if (!refusal.empty() && !renewed_ && now >= licence_.until) {
    route_plainly(std::move(refusal));
  }
}

Claim Poller::claim() const {
  if (!driver_) return seen_claim_;
  Claim claim = driver_->claim();
  if (claim.progress.problem.empty()) claim.progress.problem = scan_.problem;
  claim.progress.backends_left = scan_.backends_left;
  claim.progress.keys_swept = scan_.keys_swept;
  claim.progress.percent_scanned = scan_.percent_scanned;
  return claim;
}

void Poller::resign() {
  if (!driver_) return;
  driver_.reset();
  for (const Address& backend : contacts()) {
    static_cast<void>(messenger_.send(backend, {meta_request(Command::meta_delete, keys::driver)}));
  }
}

}  // namespace mcring
