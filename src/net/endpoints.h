// Between addresses as written and the endpoints that sockets take.
#pragma once

#include <vector>

#include "base/address.h"
#include "base/subnet.h"
#include "net/asio.h"

namespace mcring {

// For an address that is not a host name.
[[nodiscard]] Endpoint literal_endpoint(const Address& address);

// For mcring's own ports. It waits for the system's resolver, and throws if that fails.
[[nodiscard]] std::vector<Endpoint> resolve(asio::io_context& io, const Address& address);

// These are for an endpoint that is not a Unix socket.
[[nodiscard]] Subnet host_of(const Endpoint& endpoint);
[[nodiscard]] std::string ip_of(const Endpoint& endpoint);
[[nodiscard]] bool is_this_host(const Endpoint& endpoint);  // Loopback, or no address in particular.

// Whether a connection from `local` to `remote` ends at a socket of this host that is bound to `bound`.
[[nodiscard]] bool reaches(const Endpoint& local, const Endpoint& remote, const Endpoint& bound);

}  // namespace mcring
