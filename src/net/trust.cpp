#include "net/trust.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "net/endpoints.h"

namespace mcring {
namespace {

std::string directory_of(const Address& socket) {
  return std::filesystem::path(socket.host).parent_path();
}

}  // namespace

void Trust::add(const std::set<Address>& listed, bool allow_neighbours, std::vector<Subnet> allowed) {
  const std::scoped_lock lock(mutex_);
  allow_neighbours_ = allow_neighbours;
  allowed_ = std::move(allowed);
  for (const Address& address : listed) {
    listed_.insert(address);
    if (address.kind == Address::Kind::ip)
      neighbourhoods_.insert(host_of(literal_endpoint(address)).neighbourhood());
    if (address.kind == Address::Kind::unix_path) socket_directories_.insert(directory_of(address));
  }
}

void Trust::set_disowned(std::set<Address> disowned) {
  const std::scoped_lock lock(mutex_);
  disowned_ = std::move(disowned);
  std::erase_if(barred_, [&](const Address& address) { return !disowned_.contains(address); });
}

void Trust::note_unreachable(const Address& address) {
  const std::scoped_lock lock(mutex_);
  if (disowned_.contains(address)) barred_.insert(address);
}

bool Trust::is_barred(const Address& address) const {
  const std::scoped_lock lock(mutex_);
  return barred_.contains(address);
}

bool Trust::allows(const Address& address) const {
  const std::scoped_lock lock(mutex_);
  if (listed_.contains(address)) return true;
  if (address.kind == Address::Kind::unix_path)
    return allow_neighbours_ && socket_directories_.contains(directory_of(address));
  const Subnet host = host_of(literal_endpoint(address));
  if (allow_neighbours_) return neighbourhoods_.contains(host.neighbourhood());
  return std::ranges::any_of(allowed_, [&](const Subnet& subnet) { return subnet.contains(host); });
}

}  // namespace mcring
