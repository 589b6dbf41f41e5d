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

  // DNS no longer vouches for these. Once one has stopped answering, what answers there next may be a
  // stranger, so it is barred for as long as it stays on this list.
  void set_disowned(std::set<Address> disowned);
  void note_unreachable(const Address& address);
  [[nodiscard]] bool is_barred(const Address& address) const;

  // For an address that is not a host name.
  [[nodiscard]] bool allows(const Address& address) const;

 private:
  mutable std::mutex mutex_;
  std::set<Address> listed_;
  std::set<Address> disowned_;
  std::set<Address> barred_;
  bool allow_neighbours_ = true;
  std::vector<Subnet> allowed_;
  std::set<Subnet> neighbourhoods_;
  std::set<std::string> socket_directories_;
};

}  // namespace mcring
