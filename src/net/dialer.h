// One attempt to connect to an address: resolves a name off the worker's thread, then tries each result.
// It keeps itself alive until it has finished or been cancelled.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "base/address.h"
#include "net/asio.h"

namespace mcring {

class Dialer : public std::enable_shared_from_this<Dialer> {
 public:
  using Done = std::function<void(ErrorCode, Socket)>;

  Dialer(asio::io_context& io, Done done) : resolver_(io), socket_(io), done_(std::move(done)) {}

  void start(const Address& address);

  // `done` will not be called.
  void cancel();

 private:
  void connect(std::vector<Endpoint> endpoints);
  void finish(ErrorCode error);

  Resolver resolver_;
  Socket socket_;
  Done done_;
};

}  // namespace mcring
