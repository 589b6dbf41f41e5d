#include "config/loader.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "base/printable.h"
#include "config/backend_entries.h"
#include "config/document.h"
#include "config/values.h"
#include "ring/points.h"

namespace mcring {
namespace {

constexpr std::size_t max_file_size = 16 * mib;
constexpr std::size_t max_listen_addresses = 64;
constexpr std::size_t max_nameservers = 8;
constexpr std::size_t max_connections = 10'000'000;
constexpr std::size_t max_sweep_rate = 10'000'000;

constexpr int not_in_file = 0;  // The line of a setting that comes from an option.

constexpr auto top_keys = [] {
  std::array<std::string_view, top_settings.size()> keys;
  std::ranges::transform(top_settings, keys.begin(), &TopSetting::key);
  return keys;
}();
constexpr std::array<std::string_view, 4> handoff_keys{"sweep_rate", "linger", "flush_if_no_dump", "allow"};

std::size_t read_count(const Setting& setting, std::size_t most) {
  return setting.read([most](std::string_view text) { return parse_count(text, most); });
}

std::vector<Address> read_listen(const Setting& setting) {
  std::vector<Address> addresses;
  for (const Setting& item : setting.items()) {
    const Address address = item.read(parse_memcached_address);
    if (std::ranges::find(addresses, address) != addresses.end()) {
      item.refuse(quote(address.to_string()) + " is repeated under 'listen'; remove one");
    }
    if (addresses.size() == max_listen_addresses) {
      item.refuse(fmt::format("'listen' takes at most {} addresses; remove some", max_listen_addresses));
    }
    addresses.push_back(address);
  }
  if (addresses.empty()) setting.refuse("'listen' is empty; give an address or remove the line");
  return addresses;
}

std::vector<Address> read_nameservers(const Setting& setting) {
  std::vector<Address> servers;
  for (const Setting& item : setting.items()) servers.push_back(item.read(parse_nameserver));
  if (servers.size() > max_nameservers)
    setting.refuse(fmt::format("'nameservers' takes at most {} addresses; remove some", max_nameservers));
  return servers;
}

void read_distribution(const Setting& setting) {
  if (setting.text() != "ring") setting.refuse(quote(setting.text()) + " is not a distribution; use ring");
}

HandoffConfig read_handoff(const Setting& section) {
  if (!section.is_map()) return {.enabled = section.read(parse_switch)};
  HandoffConfig handoff;
  for (const Setting& setting : section.entries(handoff_keys)) {
    const std::string& key = setting.key();
    if (key == "sweep_rate") handoff.sweep_rate = read_count(setting, max_sweep_rate);
    if (key == "linger") handoff.linger = setting.read(parse_linger);
    if (key == "flush_if_no_dump") handoff.flush_if_no_dump = setting.read(parse_switch);
    if (key == "allow") {
      handoff.allow_neighbours = false;
      for (const Setting& item : setting.items()) handoff.allow.push_back(item.read(parse_subnet));
    }
  }
  return handoff;
}

void read_setting(const Setting& setting, Config& config) {
  const std::string& key = setting.key();
  if (key == "listen") config.process.listen = read_listen(setting);
  if (key == "admin") config.process.admin = setting.read(parse_admin);
  if (key == "threads") config.process.threads = read_count(setting, max_threads);
  if (key == "connections_per_backend") config.process.connections_per_backend = read_count(setting, 64);
  if (key == "timeout") config.pool.timeout = setting.read(parse_timeout);
  if (key == "max_value_size") config.pool.max_value_size = setting.read(parse_value_size);
  if (key == "max_memory") config.limits.max_memory = setting.read(parse_memory_size);
  if (key == "max_connections") config.limits.max_connections = read_count(setting, max_connections);
  if (key == "drain_period") config.limits.drain_period = setting.read(parse_drain_period);
  if (key == "log_level") config.log.level = setting.read(parse_log_level);
  if (key == "log_format") config.log.format = setting.read(parse_log_format);
  if (key == "nameservers") config.dns.nameservers = read_nameservers(setting);
  if (key == "dns_refresh") config.dns.refresh = setting.read(parse_refresh);
  if (key == "handoff") config.pool.handoff = read_handoff(setting);
  if (key == "failover") config.pool.failover = setting.read(parse_switch);
  if (key == "distribution") read_distribution(setting);
  if (key == "hash") config.pool.ring.key_hash.kind = setting.read(parse_hash);
  if (key == "hash_tag") config.pool.ring.key_hash.tag = setting.read(parse_hash_tag);
  if (key == "virtual_nodes") config.pool.ring.virtual_nodes = read_count(setting, max_ring_points);
}

// Whichever of the two the file leaves out makes way for the other.
void fit_values_to_memory(const std::vector<Setting>& settings, Config& config) {
  std::size_t& memory = config.limits.max_memory;
  std::size_t& value = config.pool.max_value_size;
  if (value * Memory::values_in_limit <= memory) return;
  const auto memory_setting = std::ranges::find(settings, "max_memory", &Setting::key);
  if (memory_setting == settings.end()) {
    memory = value * Memory::values_in_limit;
  } else if (std::ranges::find(settings, "max_value_size", &Setting::key) == settings.end()) {
    value = memory / Memory::values_in_limit;
  } else {
    memory_setting->refuse(
        fmt::format("'max_memory' must be at least {} times 'max_value_size'; raise it, or lower that",
                    Memory::values_in_limit));
  }
}

// A later setting replaces an earlier one of the same key.
Config read_config(const std::vector<Setting>& settings) {
  Config config;
  for (const Setting& setting : settings) read_setting(setting, config);
  fit_values_to_memory(settings, config);
  // These come last, because the size of the ring depends on the others.
  const auto backends = std::ranges::find(settings, "backends", &Setting::key);
  if (backends != settings.end()) read_backends(*backends, config.pool);
  return config;
}

std::vector<Setting> settings_in_file(const std::string& text) {
  const Setting root = parse_document(text);
  std::vector<Setting> settings = root.entries(top_keys);
  if (std::ranges::find(settings, "backends", &Setting::key) == settings.end())
    root.refuse("'backends' is missing; list at least one address under 'backends:'");
  return settings;
}

Setting setting_of_option(const std::string& key, const std::vector<std::string>& values) {
  return {key, values.size() == 1 ? YAML::Node(values.front()) : YAML::Node(values), not_in_file};
}

}  // namespace

Result<std::string> read_config_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 16 * kib> chunk;
  while (file && text.size() <= max_file_size) {
    file.read(chunk.data(), chunk.size());
    text.append(chunk.data(), static_cast<std::size_t>(file.gcount()));
  }
  if (text.size() > max_file_size) {
    return Error{fmt::format("{}: the file is larger than {} MiB; check that it is the right one", path,
                             max_file_size / mib)};
  }
  if (!file.eof()) {
    return Error{fmt::format("{}: cannot be read ({}); check the path and its permissions", path,
                             std::generic_category().message(errno))};
  }
  return text;
}

Result<ConfigSource> open_config(const std::string& path, Overrides overrides) {
  Result<std::string> text = path.empty() ? std::string() : read_config_file(path);
  if (!text) return text.error();
  return ConfigSource{path, std::move(*text), std::move(overrides)};
}

Result<Config> parse_config(const ConfigSource& source) {
  try {
    std::vector<Setting> settings =
        source.path.empty() ? std::vector<Setting>{} : settings_in_file(source.text);
    for (const auto& [key, values] : source.overrides) settings.push_back(setting_of_option(key, values));
    return read_config(settings);
  } catch (const ConfigFault& fault) {
    if (fault.line == not_in_file)
      return Error{fmt::format("an option or MCRING_ variable: {}", fault.what())};
    return Error{fmt::format("{}:{}: {}", source.path, fault.line, fault.what())};
  }
}

Result<Config> load_config(const std::string& path, Overrides overrides) {
  const Result<ConfigSource> source = open_config(path, std::move(overrides));
  return source ? parse_config(*source) : source.error();
}

std::optional<Error> check_overrides(const Overrides& overrides) {
  const Result<Config> alone = parse_config({.overrides = overrides});
  return alone ? std::nullopt : std::optional(alone.error());
}

}  // namespace mcring
