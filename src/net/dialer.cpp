#include "net/dialer.h"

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
