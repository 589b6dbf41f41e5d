#include "routing/topology.h"

#include <map>
#include <utility>

namespace mcring {
namespace {

// 52 bits, so that tokens stay exact in clients that hold numbers as doubles.
std::uint64_t salt_of(const Address& address) {
  return digest(address.to_string())[0] >> 12U;
}

}  // namespace

Topology::Topology(Settings settings, std::shared_ptr<const Placement> from,
                   std::shared_ptr<const Placement> to, const Aliases& aliases)
    : settings_(std::move(settings)), from_(std::move(from)), to_(std::move(to)) {
  std::map<Address, NodeId> known;
  const auto add_nodes = [&](const Placement& placement, std::vector<NodeId>& ids) {
    for (const BackendConfig& backend : placement.config().backends) {
      const Address& address = server_of(aliases, backend.address);
      const auto [entry, added] = known.emplace(address, static_cast<NodeId>(nodes_.size()));
      if (added) nodes_.push_back({backend.name, address, salt_of(address)});
      ids.push_back(entry->second);
    }
  };
  add_nodes(*from_, from_nodes_);
  if (to_) add_nodes(*to_, to_nodes_);
}

[[gnu::noinline]] Route Topology::route_on_both(std::string_view key, Position position,
                                                NodeId old_owner) const {
  const bool same_hash = from_->config().key_hash == to_->config().key_hash;
  return {position, from_nodes_[old_owner], to_nodes_[to_->owner(same_hash ? position : to_->position(key))]};
}

}  // namespace mcring
