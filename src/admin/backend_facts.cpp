#include "admin/backend_facts.h"

#include <array>

namespace mcring {
namespace {

// Workers do not try a backend before it joins, and notice nothing while they are idle.
Health::Report worse_of(const Health::Report& by_workers, const Health::Report& by_polls) {
  return by_workers.state != Health::State::down && by_polls.state == Health::State::down ? by_polls
                                                                                          : by_workers;
}

}  // namespace

std::string_view name_of(BackendFacts::Role role) {
  constexpr std::array<std::string_view, 3> names{"member", "joining", "leaving"};
  return names[static_cast<std::size_t>(role)];
}

std::vector<BackendFacts> backend_facts(const PoolStatus& status, const Holdings& holdings) {
  using Role = BackendFacts::Role;
  const Board* const board = status.handoff.record ? &status.handoff.record->board : nullptr;
  const Addresses settled = board != nullptr ? addresses_of(board->from) : Addresses{};
  std::vector<BackendFacts> all;
  Addresses seen;
  const auto add = [&](const BackendConfig& backend, Role role, double share) {
    if (!seen.insert(backend.address).second) return;
    const std::shared_ptr<Health> health = status.health.of(backend.address);
    const Mark* const mark = board != nullptr ? board->mark_of(backend.address) : nullptr;
    const auto holding = holdings.find(backend.address);
    all.push_back({backend, role, share,
                   worse_of(health->report(), status.polled_health.of(backend.address)->report()),
                   mark != nullptr ? std::optional(mark->state) : std::nullopt,
                   holding != holdings.end() ? std::optional(holding->second) : std::nullopt,
                   health->traffic().total()});
  };
  const std::vector<BackendConfig>& wanted = status.wish.pool.ring.backends;
  all.reserve(wanted.size());
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    const bool is_member = board == nullptr || settled.contains(wanted[index].address);
    add(wanted[index], is_member ? Role::member : Role::joining, status.shares[index]);
  }
  if (board == nullptr) return all;
  for (const RingConfig* const ring : {&board->from, &board->newest_ring()}) {
    for (const BackendConfig& backend : ring->backends) add(backend, Role::leaving, 0);
  }
  return all;
}

}  // namespace mcring
