#include "net/endpoints.h"

#include <boost/asio/local/stream_protocol.hpp>
#include <cstring>

namespace mcring {
namespace {

asio::ip::tcp::endpoint as_tcp(const Endpoint& endpoint) {
  asio::ip::tcp::endpoint tcp;
  std::memcpy(tcp.data(), endpoint.data(), endpoint.size());
  return tcp;
}

}  // namespace

Endpoint literal_endpoint(const Address& address) {
  if (address.kind == Address::Kind::unix_path) return asio::local::stream_protocol::endpoint(address.host);
  return asio::ip::tcp::endpoint(asio::ip::make_address(address.host), address.port);
}

std::vector<Endpoint> resolve(asio::io_context& io, const Address& address) {
  if (address.kind != Address::Kind::host_name) return {literal_endpoint(address)};
  std::vector<Endpoint> endpoints;
  for (const auto& result : Resolver(io).resolve(address.host, std::to_string(address.port),
                                                 Resolver::numeric_service | Resolver::address_configured)) {
    const Endpoint endpoint = result.endpoint();
    if (!std::ranges::contains(endpoints, endpoint)) endpoints.push_back(endpoint);
  }
  return endpoints;
}

Subnet host_of(const Endpoint& endpoint) {
  const asio::ip::address host = as_tcp(endpoint).address();
  return {(host.is_v4() ? make_address_v6(asio::ip::v4_mapped, host.to_v4()) : host.to_v6()).to_bytes()};
}

std::string ip_of(const Endpoint& endpoint) {
  return as_tcp(endpoint).address().to_string();
}

bool is_this_host(const Endpoint& endpoint) {
  const asio::ip::address host = as_tcp(endpoint).address();
  return host.is_loopback() || host.is_unspecified();
}

bool reaches(const Endpoint& local, const Endpoint& remote, const Endpoint& bound) {
  if (remote.protocol().family() != bound.protocol().family()) return false;
  if (remote == bound) return true;
  if (bound.protocol().family() == AF_UNIX) return false;
  const auto target = as_tcp(remote);
  const bool this_host = target.address().is_loopback() || target.address() == as_tcp(local).address();
  return this_host && as_tcp(bound).address().is_unspecified() && as_tcp(bound).port() == target.port();
}

}  // namespace mcring
