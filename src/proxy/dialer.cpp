#include "proxy/dialer.h"

#include <algorithm>
#include <array>
#include <boost/asio/post.hpp>
#include <utility>

#include "net/endpoints.h"

namespace mcring {
namespace {

Health::Cause cause_of(ErrorCode error) {
  if (error == asio::error::connection_refused) return Health::Cause::refusal;
  constexpr std::array shortages{EMFILE, ENFILE, ENOBUFS, ENOMEM, EADDRNOTAVAIL};
  const bool is_local = error.category() == boost::system::system_category() &&
                        std::ranges::count(shortages, error.value()) > 0;
  return is_local ? Health::Cause::local : Health::Cause::other;
}

bool leads_to_self(const Socket& socket, const Loop& loop) {
  ErrorCode ignored;
  const Endpoint local = socket.local_endpoint(ignored);
  const Endpoint remote = socket.remote_endpoint(ignored);
  return std::ranges::any_of(loop.own_endpoints,
                             [&](const Endpoint& own) { return reaches(local, remote, own); });
}

}  // namespace

std::string explain_end(ErrorCode error) {
  return error == asio::error::eof ? "it closed the connection" : Tls::explain(error);
}

void Dialer::start(const Address& address) {
  if (address.kind == Address::Kind::host_name || access_.trust.is_barred(address))
    return refuse("its name does not resolve");
  if (!access_.trust.allows(address)) return refuse("it is neither in the file nor within handoff.allow");
  connecting_.async_connect(literal_endpoint(address),
                            [self = boost::intrusive_ptr(this), address](ErrorCode error) {
                              if (self->done_) self->on_connected(address, error);
                            });
}

void Dialer::on_connected(const Address& address, ErrorCode error) {
  const bool is_tcp = address.kind == Address::Kind::ip;
  if (!error && is_tcp) connecting_.set_option(asio::ip::tcp::no_delay(true), error);
  if (!error && leads_to_self(connecting_, loop_)) return fail("that is where mcring itself listens");
  const std::shared_ptr<const Secrets> secrets = access_.secrets();
  std::unique_ptr<Tls> tls;
  if (!error && is_tcp && secrets->for_backends) {
    tls = std::make_unique<Tls>(secrets->for_backends, secrets->server_name.empty()
                                                           ? access_.host_name_of(address)
                                                           : secrets->server_name);
  }
  uses_tls_ = tls != nullptr;
  if (!error) error = open(std::move(connecting_), std::move(tls));
  if (error) return fail(error.message(), cause_of(error));
  greeting_ = Greeting(secrets->backend_login);
  output_.append(Greeting::opening);
  await_input();
  on_writable();
}

void Dialer::on_writable() {
  if (const ErrorCode error = write(output_)) on_input_end(error);
}

void Dialer::on_input() {
  const Greeting::Step step = greeting_.receive(input());
  if (!step.error.empty()) return fail(step.error);
  if (step.has_ended) return std::exchange(done_, nullptr)({Health::State::up}, *this);
  output_.append(step.send);
  await_input();
  on_writable();
}

void Dialer::on_input_end(ErrorCode error) {
  const std::string_view hint = Tls::is_own(error) ? ""
                                : uses_tls_        ? "; it may want a client certificate, or not speak TLS"
                                                   : "; if it speaks TLS, set backend_tls";
  fail(explain_end(error).append(hint));
}

void Dialer::refuse(const std::string& reason) {
  asio::post(loop_.io, [self = boost::intrusive_ptr(this), reason] { self->fail(reason); });
}

void Dialer::fail(const std::string& reason, Health::Cause cause) {
  const Done done = std::exchange(done_, nullptr);
  cancel();
  if (done) done({Health::State::down, reason, cause}, *this);
}

void Dialer::cancel() {
  done_ = nullptr;
  ErrorCode ignored;
  connecting_.close(ignored);
  close();
}

}  // namespace mcring
