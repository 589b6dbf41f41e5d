// The subcommands that read a file and contact no backend.
#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "base/printable.h"
#include "cli/commands.h"
#include "config/loader.h"
#include "protocol/request.h"
#include "ring/points.h"
#include "routing/placement.h"

namespace mcring {
namespace {

int finish_output() {
  return std::cout.flush() ? exit_done : report({"cannot write to standard output"});
}

void print_shares(const Placement& placement) {
  std::size_t name_width = 4;
  std::size_t address_width = 7;
  for (const BackendConfig& backend : placement.config().backends) {
    name_width = std::max(name_width, backend.name.size());
    address_width = std::max(address_width, backend.address.to_string().size());
  }
  const auto row = [&](const auto& name, const auto& address, auto weight, auto points, const auto& share) {
    std::cout << fmt::format("{:{}}  {:{}}  {:>8}  {:>8}  {:>8}\n", name, name_width, address, address_width,
                             weight, points, share);
  };
  row("NAME", "ADDRESS", "WEIGHT", "POINTS", "SHARE");
  const std::vector<double> shares = placement.ring().shares();
  for (NodeId id = 0; id < placement.node_count(); ++id) {
    const BackendConfig& backend = placement.node(id);
    row(backend.name, backend.address.to_string(), backend.weight,
        point_count(backend.weight, placement.config().virtual_nodes),
        fmt::format("{:.3f}%", 100 * shares[id]));
  }
}

}  // namespace

int check(const std::string& path) {
  Result<Config> config = load_config(path);
  if (!config) return report(config.error());
  const Placement placement(std::move(config->pool.ring));
  print_shares(placement);
  std::cout << fmt::format("\nValid. Backends: {}. Ring: {} points, {} bytes, hash {}.\n",
                           placement.node_count(), placement.ring().point_count(),
                           placement.ring().memory_bytes(), name_of(placement.config().key_hash.kind));
  return finish_output();
}

int locate(const std::string& path, const std::vector<std::string>& keys) {
  Result<Config> config = load_config(path);
  if (!config) return report(config.error());
  const Placement placement(std::move(config->pool.ring));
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
