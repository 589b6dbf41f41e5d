#include "config/loader.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/file.h"
#include "config/document.h"
#include "config/pool_settings.h"
#include "config/values.h"

namespace mcring {
namespace {

constexpr std::size_t max_nameservers = 8;
constexpr std::size_t max_connections = 10'000'000;

constexpr auto top_keys = [] {
  std::array<std::string_view, top_settings.size()> keys;
  std::ranges::transform(top_settings, keys.begin(), &TopSetting::key);
  return keys;
}();

std::vector<Address> read_nameservers(const Setting& setting) {
  std::vector<Address> servers;
  for (const Setting& item : setting.items()) servers.push_back(item.read(parse_nameserver));
  if (servers.size() > max_nameservers)
    setting.refuse(fmt::format("'nameservers' takes at most {} addresses; remove some", max_nameservers));
  return servers;
}

void read_setting(const Setting& setting, Config& config) {
  const std::string& key = setting.key();
  if (key == "admin") config.process.admin = setting.read(parse_admin);
  if (key == "threads") config.process.threads = setting.count(max_threads);
  if (key == "connections_per_backend") config.process.connections_per_backend = setting.count(64);
  if (key == "max_memory") config.limits.max_memory = setting.read(parse_memory_size);
  if (key == "max_connections") config.limits.max_connections = setting.count(max_connections);
  if (key == "drain_period") config.limits.drain_period = setting.read(parse_drain_period);
  if (key == "log_level") config.log.level = setting.read(parse_log_level);
  if (key == "log_format") config.log.format = setting.read(parse_log_format);
  if (key == "show_keys") config.show_keys = setting.read(parse_show_keys);
  if (key == "nameservers") config.dns.nameservers = read_nameservers(setting);
  if (key == "dns_refresh") config.dns.refresh = setting.read(parse_refresh);
}

// Whichever of that and `memory` the file leaves out makes way for the other.
std::size_t read_max_value_size(const std::vector<Setting>& settings, std::size_t& memory) {
  const Setting* const value_setting = find_setting(settings, "max_value_size");
  const Setting* const memory_setting = find_setting(settings, "max_memory");
  if (value_setting == nullptr)
    return std::min(PoolConfig{}.max_value_size, memory / Memory::values_in_limit);
  const std::size_t value = value_setting->read(parse_value_size);
  if (memory_setting != nullptr && value * Memory::values_in_limit > memory) {
    memory_setting->refuse(
        fmt::format("'max_memory' must be at least {} times 'max_value_size'; raise it, or lower that",
                    Memory::values_in_limit));
  }
  memory = std::max(memory, value * Memory::values_in_limit);
  return value;
}

// A later setting replaces an earlier one of the same key.
Config read_config(const std::vector<Setting>& settings) {
  Config config;
  for (const Setting& setting : settings) read_setting(setting, config);
  const std::size_t max_value_size = read_max_value_size(settings, config.limits.max_memory);
  config.pools = read_pools(settings);
  for (PoolConfig& pool : config.pools) pool.max_value_size = max_value_size;
  return config;
}

std::vector<Setting> settings_in_file(const std::string& text) {
  const Setting root = parse_document(text);
  std::vector<Setting> settings = root.entries(top_keys);
  if (find_setting(settings, "backends") == nullptr)
    root.refuse("'backends' is missing; list at least one address under 'backends:'");
  return settings;
}

Setting setting_of_option(const std::string& key, const std::vector<std::string>& values) {
  const bool takes_map = std::ranges::find(top_settings, key, &TopSetting::key)->value == "MAP";
  if (takes_map && values.front().starts_with('{')) return parse_option(values.front(), key);
  return {key, values.size() == 1 ? YAML::Node(values.front()) : YAML::Node(values), not_in_file};
}

}  // namespace

Result<ConfigSource> open_config(const std::string& path, Overrides overrides) {
  Result<std::string> text = path.empty() ? std::string() : read_file(path);
  if (!text) return std::unexpected(text.error());
  return ConfigSource{path, std::move(*text), std::move(overrides)};
}

Result<Config> parse_config(const ConfigSource& source) {
  try {
    std::vector<Setting> settings =
        source.path.empty() ? std::vector<Setting>{} : settings_in_file(source.text);
    for (const auto& [key, values] : source.overrides) settings.push_back(setting_of_option(key, values));
    return read_config(settings);
  } catch (const ConfigFault& fault) {
    if (fault.line == not_in_file || source.path.empty())
      return failure(fmt::format("an option or MCRING_ variable: {}", fault.what()), true);
    return fault.in(source.path);
  }
}

Result<Config> load_config(const std::string& path, Overrides overrides) {
  const Result<ConfigSource> source = open_config(path, std::move(overrides));
  return source.and_then(parse_config);
}

}  // namespace mcring
