#include "handoff/courier.h"

#include <algorithm>

#include "board/timing.h"

namespace mcring {
namespace {

// A backend that falls silent holds a poll up for this long. Even the longer wait leaves time to renew a
// licence.
constexpr Duration least_wait = timing::poll / 2;
constexpr Duration longest_wait = timing::licence - timing::poll - timing::poll / 5;

Contact contact_for(Health::Cause cause) {
  if (cause == Health::Cause::refusal) return Contact::refused;
  return cause == Health::Cause::local ? Contact::hindered : Contact::failed;
}

}  // namespace

Duration Courier::wait_for(const Address& backend) const {
  const auto slow = slow_.find(backend);
  return slow == slow_.end() ? least_wait : slow->second;
}

std::shared_ptr<const Response> Courier::send(const Address& backend,
                                              const std::vector<OwnRequest>& requests) {
  Trip& trip = trips_.emplace_back(backend, surroundings_);
  trip.sent = now_;
  trip.response->expected_by = now_ + wait_for(backend);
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
    // An answer that came too late for its poll counts here too, so a distant backend is heard from the next.
    const Duration wait = std::max((now_ - trip.sent) * 3 / 2, wait_for(trip.backend) * 9 / 10);
    slow_[trip.backend] = std::min(wait, longest_wait);
    if (wait <= least_wait) slow_.erase(trip.backend);
  } else {
    const Health::Report health = surroundings_.health(trip.backend);
    response = {contact_for(health.cause), {}, health.error};
  }
  return true;
}

}  // namespace mcring
