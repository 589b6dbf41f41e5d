#include "scenario.h"

#include <fmt/format.h>

#include "board/keys.h"

namespace mcring::sim {
namespace {

constexpr std::size_t server_count = 7;
constexpr std::size_t max_proxies = 4;
constexpr Duration settling_time = 300s;

Weather weather_of(std::uint64_t seed) {
  if (seed % 4 == 0) return Weather::fair;
  if (seed % 16 == 1) return Weather::outages;
  return seed % 16 == 2 ? Weather::sick_proxy : Weather::everything;
}

}  // namespace

Scenario::Scenario(std::uint64_t seed, Sabotage sabotage, bool verbose)
    : world_(seed, sabotage, verbose),
      weather_(weather_of(seed)),
      faultless_(weather_ != Weather::everything),
      history_(world_, weather_ == Weather::fair),
      workload_{history_},
      network_{world_},
      fleet_size_(1 + world_.below(max_proxies)) {
  network_.before_command = [this](Server& server, const Server::Command& command) {
    copies_.before(server, command);
    if (command.words[0] == "mg" && is_hot_copy(command.words[1])) {
      const Server::Item* const copy = server.find(command.words[1]);
      copy_reads_ += copy != nullptr && !copy->value.empty() ? 1U : 0U;
    }
    tempt_fate(command);
  };
}

void Scenario::set_the_scene() {
  world_.usual_delay = 100us + world_.up_to(faultless_ ? 3ms : 10ms);
  world_.longest_spike = faultless_ ? 15ms : (world_.one_in(2) ? 100ms : 1500ms);
  world_.spike_odds = world_.longest_spike > 1s ? 3000 : 200;
  workload_.longest_thought = 100ms + world_.up_to(500ms);
  workload_.flushes = !faultless_ && world_.one_in(3);
  workload_.has_favourite = !world_.one_in(3);
  const std::uint64_t prefix = world_.below(1000);
  for (std::uint64_t index = 2 + world_.below(8); index > 0; --index)
    workload_.hot_keys.push_back(fmt::format("hot{}.{}", prefix, index));
  for (int index = 0; index < 20; ++index)
    workload_.cold_keys.push_back(fmt::format("cold{}.{}", prefix, index));
  for (int index = 0; index < 10; ++index)
    workload_.untouched_keys.push_back(fmt::format("untouched{}.{}", prefix, index));
  workload_.counters = {fmt::format("count{}.0", prefix), fmt::format("count{}.1", prefix)};

  const std::size_t in_use = 1 + world_.below(5);
  for (std::size_t index = 0; index < server_count; ++index) {
    const Address address{Address::Kind::ip, fmt::format("10.0.0.{}", index + 1), 11211};
    Server& server =
        network_.servers.emplace_back(world_, std::string(1, static_cast<char>('a' + index)), address);
    server.denies_dumps = !faultless_ && world_.one_in(15);
    server.denies_flushes = !faultless_ && !server.denies_dumps && world_.one_in(15);
    if (!faultless_ && world_.one_in(40)) server.distance = world_.up_to(400ms);
    if (index < in_use) {
      file_.pool.ring.backends.push_back({server.name, address});
    } else {
      for (const std::string& key : workload_.hot_keys) server.store(key, {"0"});  // From some earlier life.
    }
  }
  file_.pool.ring.virtual_nodes = 8;
  file_.pool.handoff = {.sweep_rate = world_.one_in(2) ? 10U : 10'000U,
                        .linger = faultless_ ? 600s : 8s,
                        .flush_if_no_dump = true};
  file_.placement = std::make_shared<const Placement>(file_.pool.ring);
  previous_file_ = file_;
}

void Scenario::change_file() {
  if (world_.one_in(4)) return std::swap(file_, previous_file_);
  previous_file_ = file_;
  RingConfig& ring = file_.pool.ring;
  do {
    const Server& server = world_.pick(network_.servers);
    const auto listed = std::ranges::find(ring.backends, server.address, &BackendConfig::address);
    if (world_.one_in(8)) {
      ring.key_hash.kind = world_.one_in(2) ? HashKind::xxh3 : HashKind::murmur3;
      ring.virtual_nodes = 4 + world_.below(8);
    } else if (listed == ring.backends.end() && world_.one_in(4)) {
      world_.pick(ring.backends).address = server.address;
    } else if (listed == ring.backends.end()) {
      ring.backends.push_back({fmt::format("n{}", ++names_given_), server.address});
    } else if (ring.backends.size() > 1 && !world_.one_in(3)) {
      ring.backends.erase(listed);
    } else {
      listed->weight = 0.5 * static_cast<double>(1 + world_.below(6));
    }
  } while (world_.one_in(3));
  file_.placement = std::make_shared<const Placement>(ring);
}

Proxy* Scenario::find_proxy(const std::string& name) {
  const auto found = std::ranges::find(proxies_, name, &Proxy::name);
  return found == proxies_.end() ? nullptr : &*found;
}

void Scenario::reload_within(Duration time) {
  for (const Proxy& proxy : proxies_) {
    world_.at(world_.now() + world_.up_to(time), [this, name = proxy.name] {
      note(name + " reloads");
      if (Proxy* const found = find_proxy(name)) found->reload(file_);
    });
  }
}

// Of the newest board, on backends that answer.
std::size_t Scenario::copies_of_board(const RingConfig& ring) {
  return static_cast<std::size_t>(std::ranges::count_if(ring.backends, [&](const BackendConfig& backend) {
    Server& server = network_.at(backend.address);
    const Server::Item* const item = server.find(std::string(keys::board));
    return item != nullptr && item->flags == newest_->fingerprint && server.is_well() &&
           &server != network_.blind_spot;
  }));
}

// A proxy that can see no board founds a second pool, which is a stated limit.
void Scenario::start_proxy(const Wish& wish) {
  if (newest_ && copies_of_board(wish.pool.ring) == 0) return;
  Proxy& proxy = proxies_.emplace_back(network_, workload_, fmt::format("P{}", ++started_), wish);
  proxy.on_licence = [this](const Proxy& licensed) { check_licence(licensed); };
  note(proxy.name + " starts");
}

void Scenario::act() {
  proxies_.remove_if([](Proxy& proxy) { return proxy.has_exited(); });
  const auto staying = static_cast<std::size_t>(std::ranges::count(proxies_, false, &Proxy::is_draining));
  if (weather_ == Weather::sick_proxy) {
    if (staying < 2) start_proxy(file_);
    if (staying >= 2 && world_.one_in(10)) blind_a_proxy();
  } else if (weather_ == Weather::outages && world_.one_in(2)) {
    cause_lone_outage();
  } else if (weather_ != Weather::outages && world_.one_in(25)) {
    change_file();
    note("the file changes");
    reload_within(world_.one_in(2) ? 100ms : 8s);
  } else if (staying < fleet_size_ && world_.one_in(4)) {
    start_proxy(world_.one_in(5) ? previous_file_ : file_);
  } else if (!proxies_.empty() && world_.one_in(50) &&
             (staying > 1 || copies_of_board(file_.pool.ring) > 1)) {
    Proxy& proxy = world_.pick(proxies_);
    note(proxy.name + " drains");
    proxy.drain();
  } else if (!faultless_ && world_.one_in(3)) {
    cause_mishap();
  }
}

void Scenario::check_licence(const Proxy& proxy) {
  const Board* const board = proxy.licensed_board();
  if (board == nullptr) return;
  const RecordPtr& record = proxy.last_report().record;
  if (!newest_ || record->outranks(*newest_)) newest_ = record;
  if (board->stage == Stage::release) releases_.insert(board->version);
  for (const auto& [address, mark] : board->marks) {
    if (mark.is_down()) failovers_.insert(mark.id);
    if (weather_ == Weather::fair || weather_ == Weather::sick_proxy)
      world_.fail("ejected: " + network_.at(address).name + " was marked");
  }
  if (world_.sabotage != Sabotage::none) return;  // Then the clients have to notice.
  for (const Proxy& other : proxies_) {
    const Board* const others = other.licensed_board();
    if (others == nullptr || are_neighbours(*board, *others)) continue;
    world_.fail(fmt::format("split: {} routes by {} {}, and {} by {} {}", proxy.name, name_of(board->stage),
                            board->version, other.name, name_of(others->stage), others->version));
  }
}

void Scenario::restart_fleet() {
  for (const RingConfig& ring : {file_.pool.ring, newest_->board.from, newest_->board.newest_ring()}) {
    if (proxies_.empty())
      start_proxy({.pool = {.ring = ring}, .placement = std::make_shared<const Placement>(ring)});
  }
  reload_within(1s);
}

void Scenario::settle() {
  note("all is quiet from here");
  world_.spike_odds = 1000;
  world_.longest_spike = 15ms;
  workload_.flushes = stormy_ = false;
  for (const BackendConfig& backend : file_.pool.ring.backends) network_.at(backend.address).running = true;
  const TimePoint end = world_.now() + settling_time;
  reload_within(1s);
  world_.run_for(1s);
  const auto is_well = [&](const BackendConfig& backend) { return network_.at(backend.address).is_well(); };
  troubled_at_ = world_.now();
  const auto is_done = [](Proxy& proxy) { return proxy.is_settled() && !proxy.is_draining(); };
  while (world_.fault().empty() &&
         (proxies_.empty() || !std::ranges::all_of(proxies_, is_done) || world_.now() < troubled_at_ + 5s)) {
    if (!std::ranges::all_of(file_.pool.ring.backends, is_well)) troubled_at_ = world_.now();
    proxies_.remove_if([](Proxy& proxy) { return proxy.has_exited(); });
    if (proxies_.empty()) restart_fleet();
    if (proxies_.empty()) return;  // The board went with the last proxy.
    if (world_.now() > end) world_.fail("unsettled: the pool did not come to rest");
    avoid_partition();
    world_.run_for(1s);
  }
}

Outcome Scenario::run() {
  set_the_scene();
  for (std::uint64_t count = 1 + world_.below(fleet_size_); count > 0; --count) start_proxy(file_);
  proxies_.front().client().fill();
  world_.run_for(3s);
  workload_.running = true;
  stormy_ = !faultless_ && world_.one_in(2);
  for (const TimePoint end = world_.now() + 20s + world_.up_to(60s); world_.now() < end;) {
    world_.run_for(world_.up_to(800ms));
    if (world_.one_in(30)) std::swap(workload_.hot_keys.front(), world_.pick(workload_.hot_keys));
    act();
    avoid_partition();
  }
  settle();
  if (world_.fault().empty() && !proxies_.empty()) {
    const Addresses in_use = addresses_of(file_.pool.ring);
    for (Server& server : network_.servers) {
      if (!in_use.contains(server.address)) server.stop();
    }
    workload_.running = false;
    Client& client = proxies_.front().client();
    client.read_everything();
    world_.run_for(30s);
    if (!client.idle()) world_.fail("unsettled: a request was never answered");
    if (faultless_ && workload_.untouched_hits != workload_.untouched_keys.size() &&
        weather_ != Weather::sick_proxy)
      world_.fail("cold: a key that nobody wrote is gone");
  }
  return {world_.fault(), world_.events_scheduled(), releases_.size(),         failovers_.size(),
          copy_reads_,    history_.values_checked(), history_.values_excused()};
}

}  // namespace mcring::sim
