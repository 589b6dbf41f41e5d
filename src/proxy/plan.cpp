#include "proxy/plan.h"

#include <utility>

namespace mcring {

Plan::Plan(View& view, std::string_view key, std::function<void(Plan&)> wake)
    : view_(view), key_(key), wake_(std::move(wake)), errand_([this] { wake_(*this); }) {}

Plan::~Plan() {
  while (!jobs_.empty()) conclude_front({}, long_ago);
}

void Plan::add(Job job) {
  view_.backlog.writes += is_read(job.exchange->traits) ? 0U : 1U;
  view_.backlog.bytes += job.data.view.size();
  jobs_.push_back(std::move(job));
}

void Plan::add_first(Job job) {
  add(std::move(job));
  jobs_.push_front(std::move(jobs_.back()));
  jobs_.pop_back();
}

TimePoint Plan::run(const Turn& turn) {
  resting_until_ = never;
  while (errand_.done() && resting_until_ == never && room_ != Room::awaited && !finished()) {
    advance(errand_.take_answers(), turn);
  }
  return resting_until_;
}

// Each step has the whole timeout, because a deadline that passes costs everyone the connection.
std::size_t Plan::send(NodeId node, unsigned lane, const Request& request, const Bytes& data, TimePoint now) {
  return errand_.send(view_.link(node, lane), request, data, now + view_.topology->settings().timeout);
}

bool Plan::carry_value(bool wanted) {
  Backlog& backlog = view_.backlog;
  if (wanted == (room_ == Room::held)) return true;
  if (wanted && backlog.carriers == Backlog::max_carriers) {
    room_ = Room::awaited;
    backlog.awaiting_room.push_back(this);
    return false;
  }
  room_ = wanted ? Room::held : Room::none;
  if (wanted) {
    ++backlog.carriers;
  } else if (backlog.awaiting_room.empty()) {
    --backlog.carriers;
  } else {
    Plan& next = *backlog.awaiting_room.front();
    backlog.awaiting_room.pop_front();
    next.room_ = Room::held;
    next.wake_(next);
  }
  return true;
}

void Plan::conclude_front(const Answer& answer, TimePoint now) {
  if (answer.came()) return take_front().answer(answer.kind, Payload::of(answer.bytes), now);
  take_front().fail(answer.fate == Answer::Fate::interrupted ? Failure::connection_lost
                                                             : Failure::backend_down);
}

Exchange& Plan::take_front() {
  Exchange& exchange = *jobs_.front().exchange;
  view_.backlog.writes -= is_read(exchange.traits) ? 0U : 1U;
  view_.backlog.bytes -= jobs_.front().data.view.size();
  jobs_.pop_front();
  return exchange;
}

}  // namespace mcring
