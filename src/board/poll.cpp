#include "board/poll.h"

#include <set>
#include <utility>

namespace mcring {

Poll::Poll(Messenger& messenger, const Addresses& backends, Questions questions, KnownCopies known,
           TimePoint now)
    : messenger_(messenger),
      backends_(backends.begin(), backends.end()),
      questions_(std::move(questions)),
      known_(std::move(known)),
      survey_{.sent = now} {
  for (std::size_t index = 0; index < backends_.size(); ++index) {
    inquiry_.add(index, messenger_.send(backends_[index], questions_.requests(backends_[index])));
  }
}

bool Poll::run(TimePoint now) {
  if (!fetching_ && now >= inquiry_.ends()) {
    for (const auto& [index, response] : inquiry_.parts()) {
      survey_.sightings.emplace_back(backends_[index], questions_, *response);
    }
    fetch_unknown();
  }
  if (now < inquiry_.ends()) return false;
  fill_in_copies();
  survey_.ended = now;
  return true;
}

void Poll::fetch_unknown() {
  fetching_ = true;
  inquiry_ = {};
  std::set<std::uint32_t> asked;
  for (std::size_t index = 0; index < backends_.size(); ++index) {
    const std::optional<Copy>& copy = survey_.sightings[index].copy;
    if (copy && !known_.contains(copy->fingerprint) && asked.insert(copy->fingerprint).second) {
      inquiry_.add(index, messenger_.send(backends_[index], {fetch_request()}));
    }
  }
}

void Poll::fill_in_copies() {
  for (const auto& [index, response] : inquiry_.parts()) {
    if (response->contact != Contact::answered) continue;
    const std::optional<Copy>& copy = survey_.sightings[index].copy = read_fetched(response->answers.front());
    if (copy) known_.emplace(copy->fingerprint, copy->content);
  }
  for (Sighting& sighting : survey_.sightings) {
    if (!sighting.copy) continue;
    if (const auto known = known_.find(sighting.copy->fingerprint); known != known_.end()) {
      sighting.copy->content = known->second;
    } else {
      sighting = Sighting(sighting.backend, questions_, {});  // Half an answer counts as none yet.
    }
  }
}

}  // namespace mcring
