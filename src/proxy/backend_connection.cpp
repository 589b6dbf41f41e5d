#include "proxy/backend_connection.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/log.h"

namespace mcring {
namespace {

using namespace std::chrono_literals;

constexpr Duration first_backoff = 25ms;
constexpr Duration longest_backoff = 1s;
constexpr Duration dormant_time = 1s;  // Until a closed connection is opened again unasked.

constexpr Duration near_round_trip = 200us;
// The handshakes can take far longer than a request should.
constexpr Duration min_connect_time = 3s;

}  // namespace

void BackendConnection::serve(std::string label, Duration timeout) {
  label_ = std::move(label);
  timeout_ = timeout;
  const bool returns = std::exchange(retired_, false);
  if (state_ == State::dormant) connect(State::connecting);
  if (state_ == State::ready && returns) health_->update({Health::State::up, {}});
}

void BackendConnection::retire() {
  retired_ = true;
  if (finished()) disconnect();
}

[[gnu::flatten]] Admission BackendConnection::enqueue(Exchange& exchange, Payload payload,
                                                      TimePoint deadline) {
  if (state_ != State::ready) [[unlikely]] {
    if (is_down()) return pipeline_.refuse(exchange);
    if (state_ == State::dormant) connect(State::connecting);
  }
  loop_.flushes.add_backend(*this);
  loop_.deadlines.watch(*this, deadline);
  return pipeline_.enqueue(exchange, payload, deadline);
}

void BackendConnection::probe_now() {
  if (state_ == State::down) connect(State::probing);
}

void BackendConnection::flush() {
  if (state_ != State::ready) return;
  // Holding a batch back can add one round trip, so a distant backend gets each at once.
  if (!near_ || pipeline_.batch_is_due()) send();
}

void BackendConnection::send() {
  if (!near_ && !pipeline_.awaits_replies()) round_trip_began_ = Clock::now();
  if (const ErrorCode error = write(pipeline_.release())) lose(error.message());
}

void BackendConnection::on_input() {
  last_heard_ = Clock::now();
  near_ = near_ || last_heard_ - round_trip_began_ < near_round_trip;
  if (pipeline_.awaits_replies()) loop_.note_wait(last_heard_ - (pipeline_.deadline() - timeout_));
  if (!pipeline_.receive(input(), last_heard_)) return lose("a reply did not fit its request");
  if (!pipeline_.awaits_replies()) {
    lost_requests_ = false;
    backoff_ = {};
  }
  if (finished()) return disconnect();
  if (pipeline_.has_batch()) loop_.flushes.add_backend(*this);
  await_input();
}

TimePoint BackendConnection::deadline() const {
  return std::min(state_ends_, pipeline_.deadline());
}

void BackendConnection::on_deadline() {
  if (state_ == State::dormant) return connect(State::connecting);
  if (state_ == State::down) return connect(State::probing);
  if (state_ == State::ready && Clock::now() - last_heard_ < timeout_ / 2)
    return lose("its replies fell behind");
  fail("no reply in time");
}

[[gnu::noinline]] void BackendConnection::connect(State state) {
  enter(state, Clock::now() + std::max(timeout_, min_connect_time));
  dialer_ = new Dialer(loop_, access_,
                       [self = boost::intrusive_ptr(this)](const Health::Report& outcome, Stream& stream) {
                         self->on_dialed(outcome, stream);
                       });
  dialer_->start(address_);
}

void BackendConnection::on_dialed(const Health::Report& outcome, Stream& stream) {
  dialer_.reset();
  if (outcome.state != Health::State::up) return fail(outcome.error, outcome.cause);
  take_over(stream);
  near_ = false;
  enter(State::ready, never);
  if (health_->update({Health::State::up, {}}) == Health::State::down && !label_.empty())
    log::info("backend " + label_ + " is up");
  loop_.flushes.add_backend(*this);
  await_input();
}

// The connection is lost, but the backend may be well: it closes idle connections, for one.
// If it loses requests twice without catching up in between, it is not.
void BackendConnection::lose(const std::string& reason) {
  if (!pipeline_.idle() && std::exchange(lost_requests_, true)) return fail(reason);
  if (!pipeline_.idle() && !label_.empty()) {
    log::warning(fmt::format("dropped a connection to backend {}: {}", label_, reason));
  }
  disconnect(Failure::connection_lost);
  if (!retired_) enter(State::dormant, Clock::now() + dormant_time);
}

void BackendConnection::fail(const std::string& reason, Health::Cause cause) {
  if (state_ == State::probing && cause != Health::Cause::local) access_.trust.note_unreachable(address_);
  disconnect();
  if (retired_) return;
  backoff_ = std::clamp(2 * backoff_, first_backoff, longest_backoff);
  enter(State::down, Clock::now() + backoff_);
  if (health_->update({Health::State::down, reason, cause}) != Health::State::down && !label_.empty()) {
    log::warning(fmt::format("backend {} is down: {}", label_, reason));
  }
}

void BackendConnection::disconnect(Failure failure) {
  if (dialer_) std::exchange(dialer_, nullptr)->cancel();
  // Requests that are reported as failed should not go on to reach the backend.
  if (pipeline_.idle()) {
    close();
  } else {
    abort();
  }
  pipeline_.fail_all(failure);
  enter(State::dormant, never);
}

void BackendConnection::enter(State state, TimePoint until) {
  state_ = state;
  state_ends_ = until;
  loop_.deadlines.watch(*this, until);
}

}  // namespace mcring
