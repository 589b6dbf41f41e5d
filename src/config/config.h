// The settings of one proxy, as plain data. A Config that the loader returns is valid.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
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

// A reload can change all of these.
struct PoolConfig {
  RingConfig ring;
  std::vector<ServiceConfig> services;  // Their backends are not on a file's ring.
  bool is_changed_by_dns = false;       // The ring, since the file was taken.
  HandoffConfig handoff;
  bool failover = true;
  std::chrono::milliseconds timeout = std::chrono::seconds(1);
  std::size_t max_value_size = 32 * mib;
};

// These hold from start to exit.
struct ProcessConfig {
  std::vector<Address> listen{{Address::Kind::ip, "127.0.0.1", default_memcached_port}};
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

struct Config {
  ProcessConfig process;
  LimitsConfig limits;
  log::Style log;
  DnsConfig dns;
  PoolConfig pool;
};

// How messages speak of a backend.
[[nodiscard]] std::string label_of(const std::string& name, const Address& address);

[[nodiscard]] std::vector<BackendConfig> sorted_by_name(std::vector<BackendConfig> backends);

// The names of the settings that differ.
[[nodiscard]] std::vector<std::string> changed_settings(const ProcessConfig& before,
                                                        const ProcessConfig& after);

}  // namespace mcring
