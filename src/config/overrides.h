// The top-level settings. Each is also an option and a variable, and those win over the file.
#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace mcring {

struct TopSetting {
  std::string_view key;
  std::string_view option;  // The variable is the same in capitals, after MCRING_.
  std::string_view value;   // What kind it takes.
  std::string_view help;
  bool is_of_pool = false;  // It is the default pool's, and the other pools have their own.
  bool is_list = false;
};

// clang-format off
inline constexpr std::array<TopSetting, 28> top_settings{{
    {"backends", "backend", "HOST:PORT", "Serve these, with no file. Also dns:NAME:PORT and srv:NAME", true, true},
    {"listen", "listen", "HOST:PORT", "Where clients connect (default 127.0.0.1:11211)", true, true},
    {"admin", "admin", "HOST:PORT", "The HTTP admin port, or false (default 127.0.0.1:9150)"},
    {"threads", "threads", "N", "Worker threads (default: the CPUs allowed, at most 4)"},
    {"timeout", "timeout", "TIME", "How long a backend has to answer (default 1s)", true},
    {"drain_period", "drain-period", "TIME", "How long to go on serving after SIGTERM (default 5s)"},
    {"log_level", "log-level", "LEVEL", "debug, info, warning or error (default info)"},
    {"log_format", "log-format", "FORMAT", "plain or json (default plain)"},
    {"nameservers", "nameserver", "IP:PORT", "DNS servers (default: those of /etc/resolv.conf)", false, true},
    {"dns_refresh", "dns-refresh", "TIME", "Between lookups of a name (default 5s)"},
    {"max_memory", "max-memory", "SIZE", "For requests and replies on their way (default 256MiB)"},
    {"max_value_size", "max-value-size", "SIZE", "Larger values are refused (default 32MiB)"},
    {"max_connections", "max-connections", "N", "Of clients (default 65536)"},
    {"connections_per_backend", "connections-per-backend", "N", "For each thread (default 1)"},
    {"handoff", "handoff", "MAP", "How keys follow a change of the ring, or false", true},
    {"failover", "failover", "BOOL", "Whether others stand in for a backend that fails (default true)", true},
    {"bounded_load", "bounded-load", "FACTOR", "Hot keys overflow past this many times a backend's share, or false (default 1.25)", true},
    {"near_cache", "near-cache", "MAP", "Reads from the proxy's own memory, as {prefixes: [TEXT], ttl: TIME}", true},
    {"show_keys", "show-keys", "WHEN", "Names of hot keys on the admin port: loopback, always or never (default loopback)"},
    {"distribution", "distribution", "NAME", "ring or ketama (default ring)", true},
    {"hash", "hash", "NAME", "Of keys (default murmur3, or for ketama md5)", true},
    {"hash_tag", "hash-tag", "XY", "Only what lies between these two characters is hashed", true},
    {"virtual_nodes", "virtual-nodes", "N", "Points on the ring for each unit of weight (default 2048)", true},
    {"tls", "tls", "MAP", "Towards clients, as {certificate: FILE, key: FILE}", true},
    {"auth", "auth", "MAP", "Who may log in, as {file: FILE} or {env: VARIABLE}", true},
    {"backend_tls", "backend-tls", "MAP", "Towards backends: true, or such as {ca: FILE}", true},
    {"backend_auth", "backend-auth", "MAP", "The login for backends, as for --auth", true},
    {"pools", "pools", "MAP", "More pools, by name"},
}};
// clang-format on

// The values that were given, by the key of their setting.
using Overrides = std::map<std::string, std::vector<std::string>>;

}  // namespace mcring
