// `check` and `locate`, which read a file and contact no backend.
#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "base/printable.h"
#include "cli/commands.h"
#include "cli/discover.h"
#include "cli/output.h"
#include "cli/table.h"
#include "config/loader.h"
#include "control/secret_files.h"
#include "protocol/request.h"
#include "routing/placement.h"
#include "routing/prefixes.h"

namespace mcring {
namespace {

void print_shares(const Placement& placement) {
  Table table{"NAME", "ADDRESS", ">WEIGHT", ">POINTS", ">SHARE"};
  const std::vector<std::size_t> points = point_counts(placement.config());
  const std::vector<double> shares = placement.ring().shares();
  for (NodeId id = 0; id < placement.node_count(); ++id) {
    const BackendConfig& backend = placement.node(id);
    table.add({backend.name, backend.address.to_string(), fmt::to_string(backend.weight),
               fmt::to_string(points[id]), percent(shares[id], 3)});
  }
  std::cout << table;
}

void print_pool(const PoolConfig& pool, const DnsConfig& dns) {
  Result<RingConfig> ring = ring_of(pool, dns);
  // A file is often checked far from the DNS that it is meant for.
  if (!ring) {
    std::cout << "Valid. The shares are not known here: " << ring.error().message << ".\n";
    return;
  }
  const Placement placement(std::move(*ring));
  print_shares(placement);
  std::cout << fmt::format("\nValid. Backends: {}. Ring: {} points, {} bytes, hash {}.\n",
                           placement.node_count(), placement.ring().point_count(),
                           placement.ring().memory_bytes(), name_of(placement.config().key_hash.kind));
}

// The pools that the clients of one listener reach.
struct Reach {
  std::vector<Placement> placements;
  Prefixes prefixes;
};

Result<Reach> reach_of(const Config& config, std::string_view name) {
  Reach reach;
  for (const PoolConfig& pool : config.pools) {
    if (pool.name != name && (name != default_pool || pool.prefixes.empty())) continue;
    Result<RingConfig> ring = ring_of(pool, config.dns);
    if (!ring) return std::unexpected(ring.error());
    if (pool.name != name) reach.prefixes.add(pool.prefixes, reach.placements.size());
    reach.placements.emplace_back(std::move(*ring));
  }
  if (reach.placements.empty()) return failure("the file has no pool " + quote(name));
  return reach;
}

}  // namespace

int check(const Invocation& invocation) {
  const Result<Config> config = load_config(invocation.path, invocation.overrides);
  if (!config) return report(config.error());
  if (const Result<void> secrets = check_secrets(*config); !secrets) return report(secrets.error());
  for (const PoolConfig& pool : config->pools) {
    if (config->pools.size() > 1) print_pool_heading(pool.name);
    print_pool(pool, config->dns);
  }
  return finish_output();
}

int locate(const Invocation& invocation, std::string_view pool, const std::vector<std::string>& keys) {
  const Result<Config> config = load_config(invocation.path, invocation.overrides);
  const Result<Reach> reach = config ? reach_of(*config, pool) : std::unexpected(config.error());
  if (!reach) return report(reach.error());
  bool all_valid = true;
  const auto print_owner = [&](const std::string& key) {
    if (key.empty() || key.size() > max_key_size) {
      all_valid = false;
      static_cast<void>(report({quote(key) + " is not a key; memcached takes 1 to 250 bytes"}));
    } else {
      const Placement& placement = reach->placements[reach->prefixes.pool_of(key)];
      std::cout << key << '\t' << placement.node(placement.owner(placement.position(key))).name << '\n';
    }
  };
  std::ranges::for_each(keys, print_owner);

  std::cin.tie(nullptr);
  for (std::string line; keys.empty() && std::getline(std::cin, line);) {
    if (line.ends_with('\r')) line.pop_back();
    if (!line.empty()) print_owner(line);
    if (std::cin.rdbuf()->in_avail() <= 0) std::cout.flush();  // Someone may be typing.
  }
  return all_valid ? finish_output() : exit_failed;
}

}  // namespace mcring
