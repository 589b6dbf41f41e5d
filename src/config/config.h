// The settings of one proxy, as plain data. A Config that the loader returns is valid.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/address.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/subnet.h"
#include "base/units.h"
#include "ring/key_hash.h"

namespace mcring {

inline constexpr std::uint16_t default_memcached_port = 11211;
inline constexpr std::uint16_t default_admin_port = 9150;
inline constexpr std::size_t max_threads = 256;
inline constexpr std::size_t max_pools = 64;
inline constexpr double default_load_bound = 1.25;
inline constexpr std::string_view default_pool = "default";

using Addresses = std::set<Address>;

struct BackendConfig {
  std::string name;
  Address address;
  double weight = 1;

  bool operator==(const BackendConfig&) const = default;
};

// An entry that stands for all the backends that DNS lists under a name.
struct ServiceConfig {
  enum class Kind : std::uint8_t { dns, srv };

  Kind kind = Kind::dns;
  Address address;    // A host name. With `srv` the records give the ports.
  double weight = 1;  // Of each backend.

  // What holds its place on the ring until DNS has answered. It cannot be reached.
  [[nodiscard]] BackendConfig placeholder() const;
};

// All that decides where a key goes.
struct RingConfig {
  std::vector<BackendConfig> backends;
  KeyHash key_hash;
  std::size_t virtual_nodes = 2048;

  // The order of the backends does not count.
  bool operator==(const RingConfig& other) const;
};

struct HandoffConfig {
  bool enabled = true;
  std::size_t sweep_rate = 10'000;  // Keys per second.
  std::chrono::milliseconds linger = std::chrono::minutes(10);
  bool flush_if_no_dump = false;
  bool allow_neighbours = true;  // Of the listed backends. It is off once `allow` is set.
  std::vector<Subnet> allow;
};

struct NearCacheConfig {
  std::vector<std::string> prefixes;
  std::chrono::milliseconds ttl{};
  std::size_t max_memory = 64 * mib;  // Of all threads together.

  bool operator==(const NearCacheConfig&) const = default;
};

// Each file is a path, and empty if it was not given.
struct TlsConfig {
  std::string certificate;  // Of mcring itself, with its chain.
  std::string key;
  std::string ca;  // Who signs for the other side. Clients need no certificate without it.
  // Both are for backends only.
  std::string server_name;
  bool verify = true;
};

// Where USER:PASSWORD lines are. One of the two is set.
struct LoginSource {
  std::string file;
  std::string variable;
};

struct SecurityConfig {
  std::optional<TlsConfig> tls;
  std::optional<LoginSource> auth;
  std::optional<TlsConfig> backend_tls;
  std::optional<LoginSource> backend_auth;
};

struct PoolConfig {
  std::string name{default_pool};
  std::vector<Address> listen;
  std::vector<std::string> prefixes;  // Of the keys that it takes from the default pool's clients.
  RingConfig ring;
  std::vector<ServiceConfig> services;  // Their backends are not on a file's ring.
  HandoffConfig handoff;
  bool failover = true;
  std::optional<double> bounded_load = default_load_bound;
  std::optional<NearCacheConfig> near_cache;
  std::chrono::milliseconds timeout = std::chrono::seconds(1);
  std::size_t max_value_size = 32 * mib;  // The same in all pools.
  SecurityConfig security;
};

// These hold from start to exit.
struct ProcessConfig {
  std::optional<Address> admin = Address{Address::Kind::ip, "127.0.0.1", default_admin_port};
  std::optional<std::size_t> threads;  // By default, from the CPUs available.
  std::size_t connections_per_backend = 1;
};

// For the whole process. A reload can change them.
struct LimitsConfig {
  std::size_t max_memory = Memory::default_limit;
  std::size_t max_connections = 65'536;
  std::chrono::milliseconds drain_period = std::chrono::seconds(5);
};

struct DnsConfig {
  std::vector<Address> nameservers;  // By default, those of /etc/resolv.conf.
  std::chrono::milliseconds refresh = std::chrono::seconds(5);
};

// Which visitors of the admin port see the names of hot keys.
enum class ShowKeys : std::uint8_t { on_loopback, everywhere, nowhere };

struct Config {
  ProcessConfig process;
  LimitsConfig limits;
  log::Style log;
  ShowKeys show_keys = ShowKeys::on_loopback;
  DnsConfig dns;
  std::vector<PoolConfig> pools;  // The default one, and then the others by name.
};

[[nodiscard]] Addresses addresses_of(const RingConfig& ring);

// What a message about the pool starts with.
[[nodiscard]] std::string heading_of(const PoolConfig& pool);

// Its index in `ring`, which must have it.
[[nodiscard]] std::size_t index_of(const RingConfig& ring, const Address& address);

// By backend.
[[nodiscard]] std::vector<std::size_t> point_counts(const RingConfig& ring);

// For a backend that is given none. `written` is its address as the file or DNS spells it.
[[nodiscard]] std::string default_name(const RingConfig& ring, std::string_view written,
                                       const Address& address);

// How messages speak of a backend.
[[nodiscard]] std::string label_of(const std::string& name, const Address& address);

[[nodiscard]] std::vector<BackendConfig> sorted_by_name(std::vector<BackendConfig> backends);

}  // namespace mcring
