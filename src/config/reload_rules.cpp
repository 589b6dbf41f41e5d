#include "config/reload_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "base/printable.h"

namespace mcring {
namespace {

std::map<std::string, std::string> pools_by_prefix(const Config& config) {
  std::map<std::string, std::string> pools;
  for (const PoolConfig& pool : config.pools) {
    for (const std::string& prefix : pool.prefixes) pools[prefix] = pool.name;
  }
  return pools;
}

std::optional<std::string> moved_prefix(const Config& running, const Config& next) {
  const auto before = pools_by_prefix(running);
  const auto after = pools_by_prefix(next);
  std::vector<std::pair<std::string, std::string>> differing;
  std::ranges::set_symmetric_difference(before, after, std::back_inserter(differing));
  return differing.empty() ? std::nullopt : std::optional(differing.front().first);
}

auto protections_of(const PoolConfig& pool) {
  const SecurityConfig& security = pool.security;
  return std::tuple(security.tls.has_value(), security.auth.has_value(), security.backend_tls.has_value());
}

}  // namespace

// No board spans two pools, so nothing could keep a fleet from reading a key in one and writing it in the
// other.
Result<void> check_reload(const Config& running, const Config& next) {
  if (const auto prefix = moved_prefix(running, next)) {
    return failure(
        fmt::format("keys that start with {} would go to another pool, which may hold old values of them; "
                    "stop all proxies, flush that pool, and start them again",
                    quote(*prefix)));
  }
  if (!std::ranges::equal(running.pools, next.pools, {}, &PoolConfig::name, &PoolConfig::name))
    return failure("a pool cannot be added, removed or renamed while mcring runs; restart it");
  if (!std::ranges::equal(running.pools, next.pools, {}, protections_of, protections_of))
    return failure("tls, auth and backend_tls cannot be turned on or off while mcring runs; restart it");
  return {};
}

std::vector<std::string> settings_for_restart(const Config& running, const Config& next) {
  std::vector<std::string> names;
  const auto listen_alike = [](const PoolConfig& one, const PoolConfig& other) {
    return std::ranges::is_permutation(one.listen, other.listen);
  };
  if (!std::ranges::equal(running.pools, next.pools, listen_alike)) names.emplace_back("listen");
  if (running.process.admin != next.process.admin) names.emplace_back("admin");
  if (running.process.threads != next.process.threads) names.emplace_back("threads");
  if (running.process.connections_per_backend != next.process.connections_per_backend)
    names.emplace_back("connections_per_backend");
  return names;
}

}  // namespace mcring
