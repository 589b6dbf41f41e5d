#include "net/dialer.h"

#include <boost/asio/connect.hpp>
#include <string>
#include <utility>

#include "net/endpoints.h"

namespace mcring {

void Dialer::start(const Address& address) {
  if (address.kind != Address::Kind::host_name) return connect({literal_endpoint(address)});
  resolver_.async_resolve(
      address.host, std::to_string(address.port), Resolver::numeric_service,
      [self = shared_from_this()](ErrorCode error, const Resolver::results_type& results) {
        if (error || !self->done_) return self->finish(error);
        self->connect(endpoints_of(results));
      });
}

void Dialer::cancel() {
  done_ = nullptr;
  resolver_.cancel();
  ErrorCode ignored;
  socket_.close(ignored);
}

void Dialer::connect(const std::vector<Endpoint>& endpoints) {
  asio::async_connect(socket_, endpoints,
                      [self = shared_from_this()](ErrorCode error, const Endpoint& endpoint) {
                        if (!error && endpoint.protocol().family() != AF_UNIX) {
                          self->socket_.set_option(asio::ip::tcp::no_delay(true), error);
                        }
                        self->finish(error);
                      });
}

void Dialer::finish(ErrorCode error) {
  if (done_) std::exchange(done_, nullptr)(error, std::move(socket_));
}

}  // namespace mcring
