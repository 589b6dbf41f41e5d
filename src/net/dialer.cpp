#include "net/dialer.h"

#include <algorithm>
#include <array>
#include <boost/asio/post.hpp>
#include <string>
#include <utility>

#include "net/endpoints.h"

namespace mcring {
namespace {

// System calls report in another category.
ErrorCode untrusted() {
  return make_error_code(boost::system::errc::operation_not_permitted);
}

}  // namespace

std::string Dialer::explain(ErrorCode error) {
  return error == untrusted() ? "it is neither in the file nor within handoff.allow" : error.message();
}

bool Dialer::is_refusal(ErrorCode error) {
  return error == asio::error::connection_refused;
}

bool Dialer::is_local(ErrorCode error) {
  constexpr std::array shortages{EMFILE, ENFILE, ENOBUFS, ENOMEM, EADDRNOTAVAIL};
  return error.category() == boost::system::system_category() &&
         std::ranges::count(shortages, error.value()) > 0;
}

void Dialer::start(const Address& address) {
  if (address.kind != Address::Kind::host_name) return connect_trusted(address, {literal_endpoint(address)});
  resolver_.async_resolve(
      address.host, std::to_string(address.port), Resolver::numeric_service,
      [self = shared_from_this(), address](ErrorCode error, const Resolver::results_type& results) {
        if (error || !self->done_) return self->finish(error);
        self->connect_trusted(address, endpoints_of(results));
      });
}

void Dialer::cancel() {
  done_ = nullptr;
  resolver_.cancel();
  ErrorCode ignored;
  socket_.close(ignored);
}

void Dialer::connect_trusted(const Address& address, std::vector<Endpoint> endpoints) {
  endpoints = trust_.filter(address, std::move(endpoints));
  if (!endpoints.empty()) return connect(std::move(endpoints));
  asio::post(socket_.get_executor(), [self = shared_from_this()] { self->finish(untrusted()); });
}

// asio::async_connect would do, but it reports a lack of descriptors as a cancellation.
void Dialer::connect(std::vector<Endpoint> endpoints) {
  const Endpoint first = endpoints.front();
  endpoints.erase(endpoints.begin());
  ErrorCode ignored;
  socket_.close(ignored);
  socket_.async_connect(first,
                        [self = shared_from_this(), first, rest = std::move(endpoints)](ErrorCode error) {
                          if (error && self->done_ && !rest.empty()) return self->connect(rest);
                          if (!error && first.protocol().family() != AF_UNIX)
                            self->socket_.set_option(asio::ip::tcp::no_delay(true), error);
                          self->finish(error);
                        });
}

void Dialer::finish(ErrorCode error) {
  if (done_) std::exchange(done_, nullptr)(error, std::move(socket_));
}

}  // namespace mcring
