// `check` and `locate`, which read a file and contact no backend.
#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "base/printable.h"
#include "cli/commands.h"
#include "cli/discover.h"
#include "cli/table.h"
#include "config/loader.h"
#include "protocol/request.h"
#include "ring/points.h"
#include "routing/placement.h"

namespace mcring {
namespace {

void print_shares(const Placement& placement) {
  Table table{"NAME", "ADDRESS", ">WEIGHT", ">POINTS", ">SHARE"};
  const std::vector<double> shares = placement.ring().shares();
  for (NodeId id = 0; id < placement.node_count(); ++id) {
    const BackendConfig& backend = placement.node(id);
    table.add({backend.name, backend.address.to_string(), fmt::to_string(backend.weight),
               fmt::to_string(point_count(backend.weight, placement.config().virtual_nodes)),
               percent(shares[id], 3)});
  }
  std::cout << table;
}

}  // namespace

int check(const Invocation& invocation) {
  const Result<Config> config = load_config(invocation.path, invocation.overrides);
  if (!config) return report(config.error());
  Result<RingConfig> ring = ring_of(*config);
  // A file is often checked far from the DNS that it is meant for.
  if (!ring) {
    std::cout << "Valid. The shares are not known here: " << ring.error().message << ".\n";
    return finish_output();
  }
  const Placement placement(std::move(*ring));
  print_shares(placement);
  std::cout << fmt::format("\nValid. Backends: {}. Ring: {} points, {} bytes, hash {}.\n",
                           placement.node_count(), placement.ring().point_count(),
                           placement.ring().memory_bytes(), name_of(placement.config().key_hash.kind));
  return finish_output();
}

int locate(const Invocation& invocation, const std::vector<std::string>& keys) {
  const Result<Config> config = load_config(invocation.path, invocation.overrides);
  Result<RingConfig> ring = config ? ring_of(*config) : config.error();
  if (!ring) return report(ring.error());
  const Placement placement(std::move(*ring));
  bool all_valid = true;
  const auto print_owner = [&](const std::string& key) {
    if (key.empty() || key.size() > max_key_size) {
      all_valid = false;
      static_cast<void>(report({quote(key) + " is not a key; memcached takes 1 to 250 bytes"}));
    } else {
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
