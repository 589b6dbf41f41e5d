#include "config/config.h"

#include <algorithm>

#include "ring/points.h"

namespace mcring {

BackendConfig ServiceConfig::placeholder() const {
  return {kind == Kind::dns ? "dns:" + address.to_string() : "srv:" + address.host, address, weight};
}

Addresses addresses_of(const RingConfig& ring) {
  Addresses addresses;
  for (const BackendConfig& backend : ring.backends) addresses.insert(backend.address);
  return addresses;
}

std::size_t index_of(const RingConfig& ring, const Address& address) {
  return static_cast<std::size_t>(std::ranges::find(ring.backends, address, &BackendConfig::address) -
                                  ring.backends.begin());
}

std::string heading_of(const PoolConfig& pool) {
  return pool.name == default_pool ? "" : "pool " + pool.name + ": ";
}

std::vector<std::size_t> point_counts(const RingConfig& ring) {
  double total_weight = 0;
  std::size_t owners = 0;
  for (const BackendConfig& backend : ring.backends) {
    total_weight += backend.weight;
    owners += backend.weight > 0 ? 1 : 0;
  }
  std::vector<std::size_t> counts;
  counts.reserve(ring.backends.size());
  for (const BackendConfig& backend : ring.backends) {
    counts.push_back(ring.key_hash.is_ketama() ? ketama_point_count(backend.weight, total_weight, owners)
                                               : point_count(backend.weight, ring.virtual_nodes));
  }
  return counts;
}

// Under ketama it is what twemproxy makes a server's points from, which leaves out the usual port.
std::string default_name(const RingConfig& ring, std::string_view written, const Address& address) {
  if (!ring.key_hash.is_ketama()) return std::string(written);
  if (address.kind == Address::Kind::unix_path) return address.host + ":";
  const std::string host(address.is_ipv6() ? written.substr(1, written.find(']') - 1)
                                           : written.substr(0, written.find(':')));
  return address.port == default_memcached_port ? host : host + ":" + std::to_string(address.port);
}

std::string label_of(const std::string& name, const Address& address) {
  return name == address.to_string() ? name : name + " (" + address.to_string() + ")";
}

std::vector<BackendConfig> sorted_by_name(std::vector<BackendConfig> backends) {
  std::ranges::sort(backends, {}, &BackendConfig::name);
  return backends;
}

bool RingConfig::operator==(const RingConfig& other) const {
  return key_hash == other.key_hash && virtual_nodes == other.virtual_nodes &&
         (backends == other.backends || sorted_by_name(backends) == sorted_by_name(other.backends));
}

}  // namespace mcring
