#include "config/backend_entries.h"

#include <fmt/core.h>

#include <array>
#include <optional>
#include <variant>

#include "base/printable.h"
#include "base/text.h"
#include "config/backend_list.h"
#include "config/values.h"

namespace mcring {
namespace {

using Entry = std::variant<BackendConfig, ServiceConfig>;

constexpr std::array<std::string_view, 5> backend_keys{"name", "address", "weight", "dns", "srv"};

Result<ServiceConfig> parse_service(std::string_view kind, std::string_view text) {
  if (kind == "srv" && text.contains(':')) return failure("SRV records give the ports; write only the name");
  const Result<Address> address = parse_memcached_address(text);
  if (!address) return std::unexpected(address.error());
  if (address->kind != Address::Kind::host_name)
    return failure("it is not a DNS name; list it as an address");
  return ServiceConfig{kind == "srv" ? ServiceConfig::Kind::srv : ServiceConfig::Kind::dns, *address};
}

// "dns:11211" is a host with that name.
Entry read_short_entry(const Setting& item, const RingConfig& ring) {
  const std::string text = item.text();
  if ((!text.starts_with("dns:") && !text.starts_with("srv:")) || parse_number<unsigned>(text.substr(4))) {
    const Address address = item.read(parse_memcached_address);
    return BackendConfig{default_name(ring, text, address), address};
  }
  return item.read([](std::string_view whole) { return parse_service(whole.substr(0, 3), whole.substr(4)); });
}

Entry read_entry(const Setting& item, const RingConfig& ring) {
  if (!item.is_map()) return read_short_entry(item, ring);
  BackendConfig backend;
  std::optional<Setting> place;
  for (const Setting& setting : item.entries(backend_keys)) {
    if (setting.key() == "name") {
      backend.name = setting.read(parse_name);
    } else if (setting.key() == "weight") {
      backend.weight = setting.read(parse_weight);
    } else if (place) {
      setting.refuse(fmt::format("this entry already has {}; start a new one with '-'", quote(place->key())));
    } else {
      place.emplace(setting);
    }
  }
  if (!place) item.refuse("this backend has no address; add 'address: HOST:PORT'");
  if (place->key() == "address") {
    backend.address = place->read(parse_memcached_address);
    if (backend.name.empty()) backend.name = default_name(ring, place->text(), backend.address);
    return backend;
  }
  if (!backend.name.empty()) item.refuse("DNS names the backends of this entry; remove 'name'");
  ServiceConfig service =
      place->read([&](std::string_view text) { return parse_service(place->key(), text); });
  service.weight = backend.weight;
  return service;
}

}  // namespace

void read_backends(const Setting& list, PoolConfig& pool) {
  const std::vector<Setting> items = list.items();
  if (items.size() > max_backends) {
    list.refuse(fmt::format("a pool takes at most {} backends; remove some", max_backends));
  }
  RingConfig one_for_each = pool.ring;
  for (const Setting& item : items) {
    const Entry entry = read_entry(item, pool.ring);
    if (const auto* const service = std::get_if<ServiceConfig>(&entry)) {
      one_for_each.backends.push_back(pool.services.emplace_back(*service).placeholder());
    } else {
      one_for_each.backends.push_back(pool.ring.backends.emplace_back(std::get<BackendConfig>(entry)));
    }
  }
  if (const auto fault = check_backends(one_for_each, pool.handoff.enabled))
    (fault->culprit ? items[*fault->culprit] : list).refuse(fault->message);
}

}  // namespace mcring
