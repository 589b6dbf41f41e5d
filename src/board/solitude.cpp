#include "board/solitude.h"

#include <algorithm>

namespace mcring {

void Solitude::observe(const Survey& survey, const Record* record) {
  std::map<Address, Trail> trails;
  now_ = survey.sent;
  is_deaf_ = false;
  for (const Sighting& sighting : survey.sightings) {
    const bool refused = sighting.contact == Contact::refused;
    trails[sighting.backend] = {sighting.polls, refused};
    if (record != nullptr && !record->audience.contains(sighting.backend)) continue;
    const Mark* const mark = record == nullptr ? nullptr : record->board.mark_of(sighting.backend);
    // The driver itself may flush one that is back.
    const bool may_be_flushed = mark != nullptr && mark->state == Mark::State::back && sighting.began_count;
    if (sighting.answered() && !may_be_flushed && shows_company(sighting, record))
      no_company_from_ = survey.ended + grace_;
    if (sighting.answered() || mark != nullptr) continue;
    is_deaf_ = is_deaf_ || !refused;
    const auto before = trails_.find(sighting.backend);
    if (!refused || before == trails_.end() || !before->second.refused)
      no_silence_from_ = survey.ended + grace_;
  }
  trails_ = std::move(trails);
}

// A counter that was evicted or flushed starts anew at random, so doubt counts as company.
bool Solitude::shows_company(const Sighting& sighting, const Record* record) const {
  const auto before = trails_.find(sighting.backend);
  if (before != trails_.end()) return !before->second.polls || sighting.polls != *before->second.polls + 1;
  if (record != nullptr) return record->members.contains(sighting.backend);
  return !sighting.began_count || sighting.copy.has_value();
}

TimePoint Solitude::next_chance(TimePoint after) const {
  if (no_company_from_ > after) return no_company_from_;
  return no_silence_from_ > after ? no_silence_from_ : never;
}

}  // namespace mcring
