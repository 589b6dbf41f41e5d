// What a scenario lets go wrong.
#include <fmt/format.h>

#include "board/keys.h"
#include "scenario.h"

namespace mcring::sim {

void Scenario::cause_mishap() {
  // As in start_proxy().
  if (std::ranges::any_of(proxies_, [](const Proxy& proxy) { return !proxy.last_report().record; })) return;
  Server& server = world_.pick(network_.servers);
  const auto can_restore = [&](const Proxy& proxy) {
    return !proxy.is_paused() && !newest_->outranks(*proxy.last_report().record);
  };
  const std::uint64_t kind = world_.below(22);
  if (kind < 10) {
    for (std::uint64_t count = world_.below(8); count > 0; --count) server.evict_one();
  } else if (kind == 10) {
    note(server.name + " is flushed");
    server.flush();
  } else if (kind == 11 || kind == 12 || kind == 20) {
    cause_outage(server, kind == 11);
  } else if (kind == 15 && world_.one_in(3)) {
    blind_a_proxy();
  } else if (kind == 21 && world_.one_in(20)) {
    replace_pool();
  } else if (kind == 13 && !proxies_.empty() &&
             (proxies_.size() > 1 || copies_of_board(file_.pool.ring) > 1)) {
    const std::string name = world_.pick(proxies_).name;
    note(name + " crashes");
    proxies_.remove_if([&](const Proxy& proxy) { return proxy.name == name; });
  } else if (kind == 14 && world_.one_in(3) && std::ranges::any_of(proxies_, can_restore)) {
    note("every backend is flushed");
    for (Server& each : network_.servers) each.flush();
  } else if (kind > 15 && kind < 20 && !proxies_.empty()) {
    world_.pick(proxies_).pause(world_.up_to(world_.one_in(4) ? 25s : 3s), world_.one_in(2));
  }
}

void Scenario::cause_outage(Server& server, bool loses_items) {
  if (!server.is_well()) return;
  constexpr std::array<Duration, 4> longest{100ms, 3s, 15s, 40s};
  const Duration time = world_.up_to(world_.pick(longest));
  const bool freezes = !loses_items && world_.one_in(2);
  note(fmt::format("{} {} for {} ms", server.name,
                   loses_items ? "stops" : (freezes ? "freezes" : "is cut off"), time / 1ms));
  if (loses_items) {
    server.stop();
    ++workload_.restarts;
  }
  if (freezes) server.frozen_until = world_.now() + time;
  server.cut_off = !loses_items && !freezes;
  world_.at(world_.now() + time, [this, &server] {
    note(server.name + " returns");
    server.running = true;
    server.cut_off = false;
  });
}

void Scenario::cause_lone_outage() {
  const auto has_marks = [](const Proxy& proxy) {
    return !proxy.last_report().record || !proxy.last_report().record->board.marks.empty();
  };
  if (!std::ranges::all_of(network_.servers, &Server::is_well) || proxies_.empty() ||
      std::ranges::any_of(proxies_, has_marks)) {
    troubled_at_ = world_.now();
  } else if (world_.now() > troubled_at_ + 3s) {
    troubled_at_ = world_.now();
    cause_outage(network_.at(world_.pick(file_.pool.ring.backends).address), false);
  }
}

void Scenario::blind_a_proxy() {
  if (proxies_.empty() || network_.blind_spot != nullptr || world_.now() < troubled_at_ + 3s) return;
  network_.blind_proxy = world_.pick(proxies_).name;
  network_.blind_spot = &network_.at(world_.pick(file_.pool.ring.backends).address);
  note(network_.blind_proxy + " cannot reach " + network_.blind_spot->name);
  world_.at(world_.now() + world_.up_to(20s), [this] {
    note(network_.blind_proxy + " reaches every backend again");
    network_.blind_spot = nullptr;
    troubled_at_ = world_.now();
  });
}

// A proxy that reaches none of the backends that license the others is a stated limit.
void Scenario::avoid_partition() {
  // So is one that resumes while all copies of the newest board are out of reach.
  const auto is_behind = [&](const Proxy& proxy) {
    return proxy.last_report().record && newest_->outranks(*proxy.last_report().record);
  };
  if (newest_ && copies_of_board(newest_->board.from) + copies_of_board(newest_->board.newest_ring()) == 0 &&
      !std::ranges::all_of(proxies_, is_behind)) {
    for (Proxy& proxy : proxies_) {
      if (proxy.is_paused() && is_behind(proxy)) proxy.pause(2s, true);
    }
  }

  const Proxy* const blind = find_proxy(network_.blind_proxy);
  if (network_.blind_spot == nullptr || blind == nullptr || !blind->last_report().record) return;
  const auto is_shared = [&](const Address& address) {
    return network_.at(address).is_well() && address != network_.blind_spot->address;
  };
  if (std::ranges::any_of(blind->last_report().record->licensors, is_shared) &&
      std::ranges::any_of(newest_->licensors, is_shared))
    return;
  note(network_.blind_proxy + " reaches every backend again");
  network_.blind_spot = nullptr;
}

// Every backend is gone for good, and the same names come up at other addresses.
void Scenario::replace_pool() {
  const Addresses in_use = addresses_of(file_.pool.ring);
  std::vector<Address> spare;
  for (const Server& server : network_.servers) {
    if (!in_use.contains(server.address)) spare.push_back(server.address);
  }
  if (spare.size() < in_use.size()) return;
  note("the pool is replaced");
  for (BackendConfig& backend : file_.pool.ring.backends) {
    network_.at(backend.address).stop();
    backend.address = spare.back();
    spare.pop_back();
  }
  ++workload_.restarts;
  file_.placement = std::make_shared<const Placement>(file_.pool.ring);
  previous_file_ = file_;
  reload_within(5s);
}

// Mishaps at random would seldom strike in the few milliseconds of an edit or a move.
void Scenario::tempt_fate(const Server::Command& command) {
  if (!stormy_ || command.words[0] != "ms" || !world_.one_in(command.words[1] == keys::board ? 10 : 100))
    return;
  world_.at(world_.now() + world_.up_to(2 * world_.usual_delay), [this, sender = command.sender] {
    Proxy* const proxy = find_proxy(sender.substr(0, sender.find('.')));
    if (proxy != nullptr && world_.one_in(3)) proxy->pause(world_.up_to(8s), true);
    cause_mishap();
  });
}

}  // namespace mcring::sim
