// One worker's connection to one backend, which its clients share. It connects, reconnects, and
// enforces deadlines; BackendPipeline holds the conversation.
//
//   dormant --> connecting --> ready --> dormant   (closed by the backend, out of step, or behind)
//                   |            | silence
//                   +--> down <--+
//                        |  ^
//                      probing --> ready
//
// Requests wait while it is connecting, and are refused at once while it is down or probing.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/address.h"
#include "net/stream.h"
#include "proxy/backend_pipeline.h"
#include "proxy/dialer.h"
#include "proxy/loop.h"
#include "routing/health.h"

namespace mcring {

class BackendConnection final : public Stream, public Link, private Flushable, private Timed {
 public:
  BackendConnection(Loop& loop, Access& access, Address address, std::uint64_t salt,
                    std::shared_ptr<Health> health)
      : Stream(loop.io),
        loop_(loop),
        access_(access),
        address_(std::move(address)),
        health_(std::move(health)),
        pipeline_(salt) {}

  // Joins a pool, or stays in one that has changed. Without a `label` for its backend it logs nothing.
  void serve(std::string label, Duration timeout);

  [[nodiscard]] const Health& health() const { return *health_; }

  // Leaves the pool, and closes once everything queued is answered.
  void retire();
  [[nodiscard]] bool finished() const { return retired_ && pipeline_.idle(); }

  [[nodiscard]] Admission enqueue(Exchange& exchange, Payload payload, TimePoint deadline) override;
  [[nodiscard]] bool is_down() const override { return state_ == State::down || state_ == State::probing; }

  // Cuts a back-off short.
  void probe_now();

  // Fails everything queued.
  void disconnect(Failure failure = Failure::backend_down);

 private:
  enum class State : std::uint8_t { dormant, connecting, ready, down, probing };

  void flush() override;
  [[nodiscard]] TimePoint deadline() const override;
  void on_deadline() override;
  void on_input() override;
  void on_input_end(ErrorCode error) override { lose(explain_end(error)); }
  void on_writable() override { send(); }

  void connect(State state);
  void on_dialed(const Health::Report& outcome, Stream& stream);
  void send();
  void lose(const std::string& reason);
  void fail(const std::string& reason, Health::Cause cause = Health::Cause::other);
  void enter(State state, TimePoint until);

  Loop& loop_;
  Access& access_;
  Address address_;
  std::string label_;
  std::shared_ptr<Health> health_;
  boost::intrusive_ptr<Dialer> dialer_;
  BackendPipeline pipeline_;
  TrafficSum::Part counted_{health_->traffic(), pipeline_.traffic()};
  Duration timeout_{};
  Duration backoff_{};
  TimePoint state_ends_ = never;
  TimePoint round_trip_began_;
  TimePoint last_heard_;
  State state_ = State::dormant;
  bool near_ = false;           // It has shown a short round trip.
  bool lost_requests_ = false;  // Since it last answered all that it was sent.
  bool retired_ = false;
};

}  // namespace mcring
