#include "proxy/plan.h"

#include <utility>

namespace mcring {

Plan::Plan(View& view, std::string_view key, std::function<void(Plan&)> wake)
    : view_(view), key_(key), errand_([this, wake = std::move(wake)] { wake(*this); }) {}

Plan::~Plan() {
  while (!jobs_.empty()) conclude_front({}, long_ago);
}

TimePoint Plan::run(const Turn& turn) {
  resting_until_ = never;
  while (errand_.done() && resting_until_ == never && !finished()) advance(errand_.take_answers(), turn);
  return resting_until_;
}

// Each step has the whole timeout, because a deadline that passes costs everyone the connection.
std::size_t Plan::send(NodeId node, unsigned lane, const Request& request, const Bytes& data, TimePoint now) {
  return errand_.send(view_.link(node, lane), request, data, now + view_.topology->settings().timeout);
}

void Plan::conclude(const Job& job, Answer answer, TimePoint now) {
  Exchange& exchange = *job.exchange;
  if (exchange.requester == nullptr) return exchange.destroy();
  if (answer.came()) return exchange.requester->on_reply(exchange, answer.kind, std::move(answer.bytes), now);
  const bool lost = answer.fate == Answer::Fate::interrupted;
  exchange.requester->on_failure(exchange, lost ? Failure::connection_lost : Failure::backend_down);
}

void Plan::conclude_front(Answer answer, TimePoint now) {
  const Job job = std::move(jobs_.front());
  jobs_.pop_front();
  conclude(job, std::move(answer), now);
}

}  // namespace mcring
