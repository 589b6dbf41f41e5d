#include "proxy/pool.h"

#include <algorithm>
#include <random>
#include <utility>

namespace mcring {

Pool::Pool(Loop& loop, PoolHost& host, const Commons& commons, std::size_t lanes, OnOldest on_oldest)
    : loop_(loop),
      host_(host),
      commons_(commons),
      on_oldest_(std::move(on_oldest)),
      lanes_(lanes),
      routing_(loop.flushes, loop.deadlines, [this] { return run_router(); }),
      router_(*this, std::random_device{}()) {}

Pool::~Pool() {
  for (const auto& [address, connections] : by_address_) {
    for (const auto& connection : connections) connection->disconnect();
  }
}

std::vector<Link*> Pool::connect(const Topology::Node& node, Duration timeout) {
  Connections& connections = by_address_[node.address];
  while (connections.size() < lanes_) {
    connections.emplace_back(new BackendConnection(loop_, commons_.access, node.address, node.salt,
                                                   commons_.health.of(node.address)));
  }
  std::vector<Link*> links;
  for (const auto& connection : connections) {
    connection->serve(label_of(node.name, node.address), timeout);
    if (!node.outage || node.outage->state == Mark::State::back) connection->probe_now();
    links.push_back(connection.get());
  }
  return links;
}

void Pool::keep_only(const std::vector<const Topology*>& in_use) {
  Addresses needed;
  for (const Topology* const topology : in_use) {
    for (const Topology::Node& node : topology->nodes()) needed.insert(node.address);
  }
  std::erase_if(by_address_, [&](const auto& entry) {
    if (needed.contains(entry.first)) return false;
    for (const auto& connection : entry.second) connection->retire();
    // If the address returns before these are done, new requests must queue behind theirs.
    return std::ranges::all_of(entry.second, [](const auto& connection) { return connection->finished(); });
  });
  if (!in_use.empty()) on_oldest_(in_use.front()->settings().serial);
}

TimePoint Pool::run_router() {
  const TimePoint next = router_.run(Clock::now(), std::chrono::system_clock::now());
  if (router_.idle()) host_.on_plans_finished();
  return next;
}

}  // namespace mcring
