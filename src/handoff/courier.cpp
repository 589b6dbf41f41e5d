#include "handoff/courier.h"

#include <algorithm>

#include "board/timing.h"

namespace mcring {

std::shared_ptr<const Response> Courier::send(const Address& backend,
                                              const std::vector<OwnRequest>& requests) {
  Trip& trip = trips_.emplace_back(backend, surroundings_);
  Link& link = surroundings_.link(backend);
  // An answer that takes longer could not license anything.
  for (const OwnRequest& request : requests)
    trip.errand.send(link, request.view(), request.data, now_ + timing::licence);
  std::shared_ptr<const Response> response = trip.response;
  if (complete(trip)) trips_.pop_back();
  return response;
}

void Courier::collect(TimePoint now) {
  now_ = now;
  trips_.remove_if([this](Trip& trip) { return complete(trip); });
}

bool Courier::complete(Trip& trip) {
  if (!trip.errand.done()) return false;
  Response& response = *trip.response;
  response.answers = trip.errand.take_answers();
  if (std::ranges::all_of(response.answers, &Answer::came)) {
    response.contact = Contact::answered;
  } else {
    const Health::Report health = surroundings_.health(trip.backend);
    response = {health.refused ? Contact::refused : Contact::failed, {}, health.error};
  }
  return true;
}

}  // namespace mcring
