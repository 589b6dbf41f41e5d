// Which addresses this proxy may connect to. Anyone who can write to a backend can name one on the board,
// so only those near its own configuration count. All threads share one.
#pragma once

#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "base/address.h"
#include "base/subnet.h"

namespace mcring {

class Trust {
 public:
  // Adds the backends that a file or DNS has listed. The other two replace what held before.
  void add(const std::set<Address>& listed, bool allow_neighbours, std::vector<Subnet> allowed);

  // For an address that is not a host name.
  [[nodiscard]] bool allows(const Address& address) const;

 private:
  mutable std::mutex mutex_;
  std::set<Address> listed_;
  bool allow_neighbours_ = true;
  std::vector<Subnet> allowed_;
  std::set<Subnet> neighbourhoods_;
  std::set<std::string> socket_directories_;
};

}  // namespace mcring
