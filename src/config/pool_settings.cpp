#include "config/pool_settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/printable.h"
#include "config/backend_entries.h"
#include "config/overrides.h"
#include "config/security_settings.h"
#include "config/values.h"
#include "ring/points.h"

namespace mcring {
namespace {

constexpr std::size_t max_listen_addresses = 64;
constexpr std::size_t max_prefixes = 256;  // Of all pools. A key is compared with each.
constexpr std::size_t max_sweep_rate = 10'000'000;

constexpr std::array<std::string_view, 4> handoff_keys{"sweep_rate", "linger", "flush_if_no_dump", "allow"};
constexpr std::array<std::string_view, 3> near_cache_keys{"prefixes", "ttl", "max_memory"};

// What no two pools may share, and which has it.
class Claims {
 public:
  void add(std::string_view kind, const std::string& thing, const PoolConfig& pool, const Setting& where) {
    const auto [claim, is_new] = holders_[kind].emplace(thing, pool.name);
    if (is_new) return;
    if (claim->second == pool.name)
      where.refuse(fmt::format("{} is repeated under '{}'; remove one", quote(thing), kind));
    where.refuse(fmt::format("{} is under '{}' of the pool {} too; pools cannot share it", quote(thing), kind,
                             quote(claim->second)));
  }

  [[nodiscard]] std::size_t count(std::string_view kind) { return holders_[kind].size(); }

 private:
  std::map<std::string_view, std::map<std::string, std::string>> holders_;
};

HandoffConfig read_handoff(const Setting& section) {
  if (!section.is_map()) return {.enabled = section.read(parse_switch)};
  HandoffConfig handoff;
  for (const Setting& setting : section.entries(handoff_keys)) {
    const std::string& key = setting.key();
    if (key == "sweep_rate") handoff.sweep_rate = setting.count(max_sweep_rate);
    if (key == "linger") handoff.linger = setting.read(parse_linger);
    if (key == "flush_if_no_dump") handoff.flush_if_no_dump = setting.read(parse_switch);
    if (key == "allow") {
      handoff.allow_neighbours = false;
      for (const Setting& item : setting.items()) handoff.allow.push_back(item.read(parse_subnet));
    }
  }
  return handoff;
}

std::string read_prefix(const Setting& item, const Setting& list) {
  if (item.is_map()) item.refuse("put a prefix that ends in a colon in quotes, as \"session:\"");
  if (!list.is_list() && item.text().contains(','))
    item.refuse(R"(write prefixes as a list, such as ["a:", "b:"], also one that holds a comma)");
  return item.read(parse_prefix);
}

std::optional<NearCacheConfig> read_near_cache(const Setting& section) {
  constexpr std::string_view example = "as {prefixes: [\"flags:\"], ttl: 100ms}";
  if (!section.is_map()) {
    if (const Result<bool> is_on = parse_switch(section.is_list() ? "" : section.text()); is_on && !*is_on)
      return std::nullopt;
    section.refuse(fmt::format("'near_cache' must say which keys, and for how long, {}", example));
  }
  NearCacheConfig near;
  for (const Setting& setting : section.entries(near_cache_keys)) {
    if (setting.key() == "ttl") near.ttl = setting.read(parse_near_ttl);
    if (setting.key() == "max_memory") near.max_memory = setting.read(parse_near_size);
    if (setting.key() != "prefixes") continue;
    for (const Setting& item : setting.items()) {
      if (near.prefixes.size() == max_prefixes)
        item.refuse(fmt::format("'near_cache' takes at most {} prefixes; remove some", max_prefixes));
      near.prefixes.push_back(read_prefix(item, setting));
    }
  }
  if (near.prefixes.empty() || near.ttl.count() == 0)
    section.refuse(fmt::format("'near_cache' has no '{}'; give both, {}",
                               near.prefixes.empty() ? "prefixes" : "ttl", example));
  return near;
}

void read_placement(const std::vector<Setting>& settings, RingConfig& ring) {
  const Setting* const distribution = find_setting(settings, "distribution");
  const bool is_ketama = distribution != nullptr && distribution->read(parse_is_ketama);
  if (is_ketama) ring.key_hash.kind = HashKind::md5;
  if (const Setting* const hash = find_setting(settings, "hash"))
    ring.key_hash.kind = hash->read([&](std::string_view text) { return parse_hash_for(text, is_ketama); });
  if (const Setting* const tag = find_setting(settings, "hash_tag"))
    ring.key_hash.tag = tag->read(parse_hash_tag);
  if (const Setting* const points = find_setting(settings, "virtual_nodes")) {
    if (is_ketama) points->refuse("ketama has 160 points for each backend; remove 'virtual_nodes'");
    ring.virtual_nodes = points->count(max_ring_points);
  }
}

void read_listen(const Setting& setting, PoolConfig& pool, Claims& claims) {
  for (const Setting& item : setting.items()) {
    if (pool.listen.size() == max_listen_addresses)
      item.refuse(fmt::format("'listen' takes at most {} addresses; remove some", max_listen_addresses));
    claims.add("listen", pool.listen.emplace_back(item.read(parse_memcached_address)).to_string(), pool,
               item);
  }
  if (pool.listen.empty()) setting.refuse("'listen' is empty; give an address or remove the line");
}

void read_prefixes(const Setting& setting, PoolConfig& pool, Claims& claims) {
  for (const Setting& item : setting.items()) {
    if (claims.count("prefixes") == max_prefixes)
      item.refuse(fmt::format("all pools together take at most {} prefixes; remove some", max_prefixes));
    claims.add("prefixes", pool.prefixes.emplace_back(read_prefix(item, setting)), pool, item);
  }
}

PoolConfig read_pool(std::string_view name, const std::vector<Setting>& settings, Claims& claims) {
  PoolConfig pool{.name = std::string(name)};
  for (const Setting& setting : settings) {
    const std::string& key = setting.key();
    if (key == "timeout") pool.timeout = setting.read(parse_timeout);
    if (key == "handoff") pool.handoff = read_handoff(setting);
    if (key == "failover") pool.failover = setting.read(parse_switch);
    if (key == "near_cache") pool.near_cache = read_near_cache(setting);
    if (key == "prefixes") read_prefixes(setting, pool, claims);
    read_security_setting(setting, pool.security);
  }
  read_placement(settings, pool.ring);
  // Ketama is for running beside other proxies and clients, whose writes would leave the copies as they are.
  if (pool.ring.key_hash.is_ketama()) pool.bounded_load.reset();
  if (const Setting* const bound = find_setting(settings, "bounded_load"))
    pool.bounded_load = bound->read(parse_load_bound);
  if (const Setting* const listen = find_setting(settings, "listen")) read_listen(*listen, pool, claims);
  // These come last, because their names and the size of the ring depend on the others.
  if (const Setting* const backends = find_setting(settings, "backends")) {
    read_backends(*backends, pool);
    for (const BackendConfig& backend : pool.ring.backends)
      claims.add("backends", backend.address.to_string(), pool, *backends);
    for (const ServiceConfig& service : pool.services)
      claims.add("backends", service.placeholder().name, pool, *backends);
  }
  return pool;
}

PoolConfig read_named_pool(const Setting& section, Claims& claims) {
  const std::string& name = section.key();
  if (name == default_pool) section.refuse("the top level is the pool 'default'; give this one another name");
  if (!is_pool_name(name))
    section.refuse(quote(name) + " cannot name a pool; use up to 64 letters, digits, '.', '-' and '_'");
  std::vector<std::string_view> keys{"prefixes"};
  for (const TopSetting& setting : top_settings) {
    if (setting.is_of_pool) keys.push_back(setting.key);
  }
  const std::vector<Setting> settings = section.entries(keys);
  if (find_setting(settings, "backends") == nullptr)
    section.refuse("this pool has no 'backends'; list at least one address");
  PoolConfig pool = read_pool(name, settings, claims);
  if (pool.listen.empty() && pool.prefixes.empty())
    section.refuse("no client can reach this pool; give it 'listen' or 'prefixes'");
  if (!pool.prefixes.empty() && (pool.security.tls || pool.security.auth))
    section.refuse("a pool with 'prefixes' has the 'tls' and 'auth' of the top level; set those there");
  return pool;
}

// Such a prefix would be accepted and do nothing.
void refuse_near_prefixes_of(const PoolConfig& pool, const NearCacheConfig& near, const Setting& section) {
  for (const std::string& prefix : near.prefixes) {
    if (std::ranges::any_of(pool.prefixes,
                            [&](const std::string& taken) { return prefix.starts_with(taken); }))
      section.refuse(fmt::format(
          "keys that start with {} go to this pool; move that prefix to a 'near_cache' here", quote(prefix)));
  }
}

}  // namespace

std::vector<PoolConfig> read_pools(const std::vector<Setting>& settings) {
  Claims claims;
  std::vector<PoolConfig> pools{read_pool(default_pool, settings, claims)};
  const bool listens_by_default = pools.front().listen.empty();
  if (listens_by_default) pools.front().listen = {{Address::Kind::ip, "127.0.0.1", default_memcached_port}};
  const Setting* const named = find_setting(settings, "pools");
  if (named == nullptr) return pools;
  if (listens_by_default)
    claims.add("listen", pools.front().listen.front().to_string(), pools.front(), *named);
  for (const Setting& section : named->named_entries()) {
    if (pools.size() == max_pools)
      section.refuse(fmt::format("a proxy takes at most {} pools; remove some", max_pools));
    PoolConfig& pool = pools.emplace_back(read_named_pool(section, claims));
    if (pool.prefixes.empty()) continue;
    refuse_near_prefixes_of(pool, pools.front().near_cache.value_or(NearCacheConfig{}), section);
    // A listener of its own must not be a way round them.
    pool.security.tls = pools.front().security.tls;
    pool.security.auth = pools.front().security.auth;
  }
  std::ranges::sort(pools.begin() + 1, pools.end(), {}, &PoolConfig::name);
  return pools;
}

}  // namespace mcring
