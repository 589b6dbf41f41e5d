#include "control/dump_connection.h"

#include <utility>

namespace mcring {
namespace {

// A large table that is nearly empty takes memcached a while to walk, and it says nothing meanwhile.
constexpr Duration longest_silence = std::chrono::seconds(30);
constexpr Duration connect_time = std::chrono::seconds(3);

}  // namespace

void DumpConnection::start(Loop& loop, const Address& backend, std::shared_ptr<Dump> dump,
                           std::function<void()> on_end) {
  const boost::intrusive_ptr self(new DumpConnection(loop, std::move(dump), std::move(on_end)));
  const auto dialer = std::make_shared<Dialer>(loop.io, loop.trust, [self](ErrorCode error, Socket socket) {
    self->on_connected(error, std::move(socket));
  });
  self->dialer_ = dialer;
  self->wait_at_most(connect_time);
  dialer->start(backend);
}

void DumpConnection::on_connected(ErrorCode error, Socket socket) {
  if (!error) error = open(std::move(socket));
  if (error)
    return end(Dialer::is_refusal(error) ? Dump::Outcome::gone : Dump::Outcome::unreachable,
               Dialer::explain(error));
  await_input();
  send(Dump::greeting);
}

void DumpConnection::send(std::string_view text) {
  output_.append(text);
  if (const ErrorCode error = write(output_)) on_input_end(error);
}

void DumpConnection::on_input() {
  const std::string_view request = dump_->receive(input());
  if (dump_->outcome() != Dump::Outcome::running) return end(dump_->outcome(), {});
  wait_at_most(longest_silence);
  await_input();
  send(request);
}

void DumpConnection::wait_at_most(Duration time) {
  deadline_ = Clock::now() + time;
  loop_.deadlines.watch(*this, deadline_);
}

void DumpConnection::end(Dump::Outcome outcome, std::string_view reason) {
  const boost::intrusive_ptr self(this);  // The dialer may hold the last reference.
  dump_->end(outcome, reason);
  deadline_ = never;
  if (const std::shared_ptr<Dialer> dialer = dialer_.lock()) dialer->cancel();
  abort();
  on_end_();
}

}  // namespace mcring
