#include "discovery/roster.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/printable.h"
#include "config/backend_list.h"

namespace mcring {
namespace {

bool is_loopback(const Address& address) {
  return address.kind == Address::Kind::ip && (address.host.starts_with("127.") || address.host == "::1");
}

std::string certified_name(const Address& address) {
  return address.host.substr(0, address.host.find_last_not_of('.') + 1);
}

bool is_meant_local(const Address& host) {
  return host.host.contains("localhost") || host.host.contains("loopback");
}

// Every proxy must make the same choice.
Address locate_host(const Address& host, const NameBook::Entry& entry) {
  if (entry.records.empty()) return host;
  return {Address::Kind::ip, std::ranges::min_element(entry.records, {}, &Address::is_ipv6)->host, host.port};
}

void add_backends_of(const ServiceConfig& service, const NameBook& book, std::vector<BackendConfig>& found,
                     Roster& roster) {
  const std::size_t before = found.size();
  const NameBook::Entry& entry = book.entries().at(question_of(service));
  for (Address record : entry.records) {
    if (service.kind == ServiceConfig::Kind::dns) record.port = service.address.port;
    BackendConfig backend{default_name(roster.ring, record.to_string(), record), record, service.weight};
    if (record.kind == Address::Kind::host_name) {
      const NameBook::Entry& target = book.entries().at(question_of_target(record));
      backend.address = locate_host(record, target);
      if (target.is_denied) roster.disowned.insert(backend.address);
      if (target.is_denied && !entry.is_denied) continue;
    }
    if (entry.is_denied) roster.disowned.insert(backend.address);
    roster.host_names[backend.address] =
        certified_name(service.kind == ServiceConfig::Kind::dns ? service.address : record);
    found.push_back(std::move(backend));
  }
  if (found.size() == before) found.push_back(service.placeholder());
}

// A host's own name often stands for loopback in its /etc/hosts. On the board that would send every proxy to
// a different server.
void replace_own_name(std::vector<BackendConfig>& listed, const PoolConfig& file,
                      const std::vector<BackendConfig>& found, const OwnAddress& own_address) {
  const auto is_remote = [](const BackendConfig& one) {
    return one.address.kind == Address::Kind::ip && !is_loopback(one.address);
  };
  std::optional<Address> peer;
  for (const auto* const backends : {&found, &std::as_const(listed)}) {
    if (const auto remote = std::ranges::find_if(*backends, is_remote); remote != backends->end())
      peer = remote->address;
  }
  for (std::size_t index = 0; peer && index < listed.size(); ++index) {
    const Address& written = file.ring.backends[index].address;
    Address& address = listed[index].address;
    if (written.kind != Address::Kind::host_name || is_meant_local(written) || !is_loopback(address))
      continue;
    const std::optional<std::string> own = own_address(*peer);
    address = own ? Address{Address::Kind::ip, *own, written.port} : written;
  }
}

}  // namespace

Roster roster_of(const PoolConfig& file, const NameBook& book, const OwnAddress& own_address) {
  Roster roster{file.ring};
  std::vector<BackendConfig>& backends = roster.ring.backends;
  std::set<Address> addresses;
  std::set<std::string> names;
  for (BackendConfig& backend : backends) {
    names.insert(backend.name);
    addresses.insert(backend.address);
    if (backend.address.kind != Address::Kind::host_name) continue;
    const NameBook::Entry& entry = book.entries().at({Question::Type::address, backend.address.host});
    backend.address = locate_host(backend.address, entry);
    if (entry.is_denied) roster.disowned.insert(backend.address);
  }
  std::vector<BackendConfig> found;
  for (const ServiceConfig& service : file.services) add_backends_of(service, book, found, roster);
  replace_own_name(backends, file, found, own_address);

  for (std::size_t index = 0; index < backends.size(); ++index) {
    const Address& written = file.ring.backends[index].address;
    BackendConfig& backend = backends[index];
    if (backend.address == written || addresses.insert(backend.address).second) {
      roster.host_names[backend.address] = certified_name(written);
      continue;
    }
    roster.problem = fmt::format("backend {} is at {}, as another is; list each server once",
                                 quote(backend.name), backend.address.to_string());
    backend.address = written;
  }
  // A server that the file lists, or that two services do, counts once.
  for (BackendConfig& backend : found) {
    if (!names.contains(backend.name) && addresses.insert(backend.address).second)
      names.insert(backends.emplace_back(std::move(backend)).name);
  }

  if (const auto fault = check_backends(roster.ring, file.handoff.enabled)) {
    roster = {file.ring, "the backends that DNS gives cannot be used: " + fault->message, {}, {}, false};
    for (const ServiceConfig& service : file.services) roster.ring.backends.push_back(service.placeholder());
  }
  return roster;
}

}  // namespace mcring
