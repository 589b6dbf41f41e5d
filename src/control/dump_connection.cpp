#include "control/dump_connection.h"

#include <utility>

namespace mcring {
namespace {

// A large table that is nearly empty takes memcached a while to walk, and it says nothing meanwhile.
constexpr Duration longest_silence = std::chrono::seconds(30);
constexpr Duration connect_time = std::chrono::seconds(3);

}  // namespace

void DumpConnection::start(Loop& loop, Access& access, const Address& backend, std::shared_ptr<Dump> dump,
                           std::function<void()> on_end) {
  const boost::intrusive_ptr self(new DumpConnection(loop, std::move(dump), std::move(on_end)));
  const boost::intrusive_ptr dialer(new Dialer(
      loop, access,
      [self](const Health::Report& outcome, Stream& stream) { self->on_dialed(outcome, stream); }));
  self->dialer_ = dialer.get();
  self->wait_at_most(connect_time);
  dialer->start(backend);
}

void DumpConnection::on_dialed(const Health::Report& outcome, Stream& stream) {
  dialer_ = nullptr;
  if (outcome.state != Health::State::up)
    return end(outcome.cause == Health::Cause::refusal ? Dump::Outcome::gone : Dump::Outcome::unreachable,
               outcome.error);
  take_over(stream);
  output_.append(Dump::request);
  wait_at_most(longest_silence);
  await_input();
  on_writable();
}

void DumpConnection::on_writable() {
  if (const ErrorCode error = write(output_)) on_input_end(error);
}

void DumpConnection::on_input() {
  dump_->receive(input());
  if (dump_->outcome() != Dump::Outcome::running) return end(dump_->outcome(), {});
  wait_at_most(longest_silence);
  await_input();
}

void DumpConnection::wait_at_most(Duration time) {
  deadline_ = Clock::now() + time;
  loop_.deadlines.watch(*this, deadline_);
}

void DumpConnection::end(Dump::Outcome outcome, std::string_view reason) {
  const boost::intrusive_ptr self(this);  // The dialer may hold the last reference.
  dump_->end(outcome, reason);
  deadline_ = never;
  if (dialer_ != nullptr) std::exchange(dialer_, nullptr)->cancel();
  abort();
  on_end_();
}

}  // namespace mcring
