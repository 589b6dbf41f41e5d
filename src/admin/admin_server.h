// HTTP on the admin port, on the control thread: one request per connection.
#pragma once

#include <cstddef>
#include <deque>
#include <memory>

#include "base/address.h"
#include "control/service.h"
#include "net/listener.h"

namespace mcring {

class AdminVisit;

class AdminServer {
 public:
  // Binds the address, or throws.
  AdminServer(asio::io_context& io, const Address& address, Service& service);

 private:
  void admit(Socket socket);

  Service& service_;
  std::deque<std::weak_ptr<AdminVisit>> visits_;
  Listener listener_;
};

}  // namespace mcring
