// Which addresses this proxy may connect to. Anyone who can write to a backend can name one on the board,
// so only those near its own configuration count. All threads share one.
#pragma once

#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "base/address.h"
#include "base/subnet.h"
#include "net/asio.h"

namespace mcring {

class Trust {
 public:
  // Adds the backends of a file that was loaded. The other two replace what held before.
  void add(const std::set<Address>& listed, bool allow_neighbours, std::vector<Subnet> allowed);

  // Those of the endpoints that `address` leads to which may be used.
  [[nodiscard]] std::vector<Endpoint> filter(const Address& address, std::vector<Endpoint> endpoints);

 private:
  void add_neighbours(const Endpoint& endpoint);
  [[nodiscard]] bool allows(const Address& address, const Endpoint& endpoint) const;

  std::mutex mutex_;
  std::set<Address> listed_;
  bool allow_neighbours_ = true;
  std::vector<Subnet> allowed_;
  std::set<Subnet> neighbourhoods_;
  std::set<std::string> socket_directories_;
};

}  // namespace mcring
