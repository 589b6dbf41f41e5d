// Between addresses as written and the endpoints that sockets take.
#pragma once

#include <vector>

#include "base/address.h"
#include "base/subnet.h"
#include "net/asio.h"

namespace mcring {

// For an address that is not a host name.
[[nodiscard]] Endpoint literal_endpoint(const Address& address);

[[nodiscard]] std::vector<Endpoint> endpoints_of(const Resolver::results_type& results);

// For an endpoint that is not a Unix socket.
[[nodiscard]] Subnet host_of(const Endpoint& endpoint);

// Whether a connection from `local` to `remote` ends at a socket of this host that is bound to `bound`.
[[nodiscard]] bool reaches(const Endpoint& local, const Endpoint& remote, const Endpoint& bound);

}  // namespace mcring
