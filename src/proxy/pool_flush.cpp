#include "proxy/pool_flush.h"

#include <algorithm>

namespace mcring {
namespace {

// For moves that read a key before the first pass to store it.
constexpr Duration pause_between_passes = std::chrono::milliseconds(100);
constexpr std::int64_t notice_seconds = 2;

}  // namespace

void PoolFlush::advance(std::vector<Answer> answers, const Turn& turn) {
  const Topology& topology = *view().topology;
  if (state_ == State::idle) {
    const Job& first = jobs().front();
    if (turn.now >= first.deadline + pause_between_passes || view().is_overdue(turn.now))
      return conclude_front({}, turn.now);
    const auto differs = [&](const Job& job) { return job.exchange->line() != first.exchange->line(); };
    sharing_ = static_cast<std::size_t>(std::ranges::find_if(jobs(), differs) - jobs().begin());
    outcome_ = {Answer::Fate::answered, ReplyKind::ok};
    // One pass could miss a key that is moved or copied from a backend not yet flushed to one that is.
    state_ = topology.moves_keys() || topology.has_copies() ? State::first_pass : State::last_pass;
    return send_pass(turn.now);
  }
  if (state_ == State::resting) {
    state_ = State::last_pass;
    return send_pass(turn.now);
  }
  answers.resize(topology.nodes().size());
  owe_missed_flushes(answers);
  const auto fault =
      std::ranges::find_if(answers, [](const Answer& answer) { return !answer.is(ReplyKind::ok); });
  if (outcome_.is(ReplyKind::ok)) outcome_ = fault == answers.end() ? answers.front() : *fault;
  // One backend that fails does not keep the others from being flushed.
  if (state_ == State::first_pass) {
    state_ = State::resting;
    return rest_until(turn.now + pause_between_passes);
  }
  state_ = State::idle;
  for (; sharing_ > 0; --sharing_) conclude_front(outcome_, turn.now);
}

// After `noreply` no client learns that a backend has kept its items.
void PoolFlush::owe_missed_flushes(const std::vector<Answer>& answers) {
  const auto is_unheard = [](const Job& job) { return job.exchange->traits.silence == Silence::noreply; };
  if (std::none_of(jobs().begin(), jobs().begin() + static_cast<std::ptrdiff_t>(sharing_), is_unheard))
    return;
  for (NodeId node = 0; node < answers.size(); ++node) {
    if (!answers[node].came()) retries_.add_flush(view().topology->nodes()[node].address);
  }
}

void PoolFlush::send_pass(TimePoint now) {
  Exchange& exchange = *jobs().front().exchange;
  const auto nodes = static_cast<NodeId>(view().topology->nodes().size());
  for (NodeId node = 0; node < nodes; ++node) send(node, 0, {exchange.traits, {}, exchange.line()}, {}, now);
  if (view().until == never) return;
  // The board goes too, and a proxy that starts before it is back must not take this for a new pool.
  // Backends' clocks differ, so a key that moves around the time of a delayed flush could escape it.
  const std::int32_t delay = exchange.traits.expiry;
  const OwnRequest notice =
      delay > 0 ? set_request(keys::flush_due, {}, delay) : set_request(keys::flushed, {}, notice_seconds);
  for (NodeId node = 0; node < nodes; ++node) send(node, 0, notice.view(), notice.data, now);
}

}  // namespace mcring
