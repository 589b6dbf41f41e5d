#include "scenario.h"

#include <fmt/format.h>

#include <list>

#include "base/text.h"
#include "board/keys.h"
#include "proxy.h"

namespace mcring::sim {
namespace {

constexpr std::size_t server_count = 7;
constexpr std::size_t max_proxies = 4;
constexpr Duration settling_time = 120s;

// Whether two proxies may route by these at the same time.
bool are_neighbours(const Board& first, const Board& second) {
  const auto only_ring = [](const Board& board) -> const RingConfig* {
    if (!uses_new_ring(board.stage)) return &board.from;
    return uses_old_ring(board.stage) ? nullptr : &board.newest_ring();
  };
  const auto admits = [](const Board& moving, const RingConfig& ring) {
    return (moving.stage == Stage::join && moving.from == ring) ||
           (moving.stage == Stage::leave && moving.to == ring);
  };
  const RingConfig* const one = only_ring(first);
  const RingConfig* const other = only_ring(second);
  if (one != nullptr) return other != nullptr ? *one == *other : admits(second, *one);
  if (other != nullptr) return admits(first, *other);
  return first.from == second.from && first.to == second.to &&
         std::abs(static_cast<int>(first.stage) - static_cast<int>(second.stage)) <= 1;
}

class Scenario {
 public:
  Scenario(std::uint64_t seed, Sabotage sabotage, bool verbose);
  [[nodiscard]] Outcome run();

 private:
  void set_the_scene();
  void change_file();
  void act();
  void cause_mishap();
  void tempt_fate(const Server::Command& command);
  void restart_fleet();
  void start_proxy(const Wish& wish);
  void reload_within(Duration time);
  void settle();
  void check_licence(const Proxy& proxy);
  void check_copy(const Server::Command& command);
  [[nodiscard]] std::size_t copies_of_board(const RingConfig& ring);
  [[nodiscard]] Proxy* find_proxy(const std::string& name);
  void note(const std::string& text) {
    world_.trace([&] { return "* " + text; });
  }

  World world_;
  bool faultless_;
  bool stormy_ = false;
  History history_;
  Workload workload_;
  Network network_;
  Wish file_;
  Wish previous_file_;
  std::size_t fleet_size_;
  std::size_t started_ = 0;
  std::size_t names_given_ = 0;
  std::set<std::uint64_t> releases_;
  RecordPtr newest_;
  std::list<Proxy> proxies_;
};

Scenario::Scenario(std::uint64_t seed, Sabotage sabotage, bool verbose)
    : world_(seed, sabotage, verbose),
      faultless_(seed % 3 == 0),
      history_(world_, faultless_),
      workload_{history_},
      network_{world_},
      fleet_size_(1 + world_.below(max_proxies)) {
  network_.before_command = [this](const Server::Command& command) {
    check_copy(command);
    tempt_fate(command);
  };
}

void Scenario::set_the_scene() {
  world_.usual_delay = 100us + world_.up_to(faultless_ ? 3ms : 10ms);
  world_.longest_spike = faultless_ ? 15ms : (world_.one_in(2) ? 100ms : 1500ms);
  world_.spike_odds = world_.longest_spike > 1s ? 3000 : 200;
  workload_.longest_thought = 100ms + world_.up_to(500ms);
  workload_.flushes = !faultless_ && world_.one_in(3);
  const std::uint64_t prefix = world_.below(1000);
  for (std::uint64_t index = 2 + world_.below(8); index > 0; --index)
    workload_.hot_keys.push_back(fmt::format("hot{}.{}", prefix, index));
  for (int index = 0; index < 20; ++index)
    workload_.cold_keys.push_back(fmt::format("cold{}.{}", prefix, index));
  workload_.counters = {fmt::format("count{}.0", prefix), fmt::format("count{}.1", prefix)};

  const std::size_t in_use = 1 + world_.below(5);
  for (std::size_t index = 0; index < server_count; ++index) {
    const Address address{Address::Kind::ip, fmt::format("10.0.0.{}", index + 1), 11211};
    Server& server =
        network_.servers.emplace_back(world_, std::string(1, static_cast<char>('a' + index)), address);
    server.denies_dumps = !faultless_ && world_.one_in(15);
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
    return item != nullptr && item->flags == newest_->fingerprint && !server.is_frozen();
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
  if (world_.one_in(25)) {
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

void Scenario::cause_mishap() {
  // As in start_proxy().
  if (std::ranges::any_of(proxies_, [](const Proxy& proxy) { return !proxy.last_report().record; })) return;
  Server& server = world_.pick(network_.servers);
  const bool all_well = std::ranges::all_of(
      network_.servers, [](const Server& one) { return one.running && !one.is_frozen(); });
  const std::uint64_t kind = world_.below(20);
  if (kind < 10) {
    for (std::uint64_t count = world_.below(8); count > 0; --count) server.evict_one();
  } else if (kind == 10) {
    note(server.name + " is flushed");
    server.flush();
  } else if (kind == 11 && server.running) {
    note(server.name + " stops");
    server.stop();
    ++workload_.restarts;
    world_.at(world_.now() + world_.up_to(world_.one_in(2) ? 100ms : 12s), [this, &server] {
      note(server.name + " starts");
      server.running = true;
    });
  } else if (kind == 12 && all_well) {
    server.frozen_until = world_.now() + world_.up_to(world_.one_in(2) ? 2s : 15s);
    note(fmt::format("{} freezes for {} ms", server.name, (server.frozen_until - world_.now()) / 1ms));
  } else if (kind == 13 && !proxies_.empty() &&
             (proxies_.size() > 1 || copies_of_board(file_.pool.ring) > 1)) {
    const std::string name = world_.pick(proxies_).name;
    note(name + " crashes");
    proxies_.remove_if([&](const Proxy& proxy) { return proxy.name == name; });
  } else if (kind == 14 && world_.one_in(3)) {
    note("every backend is flushed");
    for (Server& each : network_.servers) each.flush();
  } else if (kind > 15 && !proxies_.empty()) {
    world_.pick(proxies_).pause(world_.up_to(world_.one_in(4) ? 25s : 3s), world_.one_in(2));
  }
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

void Scenario::check_licence(const Proxy& proxy) {
  const Board* const board = proxy.licensed_board();
  if (board == nullptr) return;
  const RecordPtr& record = proxy.last_report().record;
  if (!newest_ || record->outranks(*newest_)) newest_ = record;
  if (board->stage == Stage::release) releases_.insert(board->version);
  if (world_.sabotage != Sabotage::none) return;  // Then the clients have to notice.
  for (const Proxy& other : proxies_) {
    const Board* const others = other.licensed_board();
    if (others == nullptr || are_neighbours(*board, *others)) continue;
    world_.fail(fmt::format("split: {} routes by {} {}, and {} by {} {}", proxy.name, name_of(board->stage),
                            board->version, other.name, name_of(others->stage), others->version));
  }
}

void Scenario::check_copy(const Server::Command& command) {
  if (command.words[0] != "ms" || keys::is_reserved(command.words[1])) return;
  const bool locked =
      world_.sabotage == Sabotage::no_lock || std::ranges::any_of(network_.servers, [&](Server& server) {
        const Server::Item* const lock = server.find(keys::lock(command.words[1]));
        return lock != nullptr && lock->writer == command.sender;
      });
  const bool late = world_.now() > command.decided + timing::grace - timing::licence - timing::overtime;
  if (!locked || late) history_.excuse(parse_number<std::uint64_t>(command.data).value());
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
  const TimePoint end = world_.now() + settling_time;
  reload_within(1s);
  world_.run_for(1s);
  const auto is_done = [](Proxy& proxy) { return proxy.is_settled() && !proxy.is_draining(); };
  while (world_.fault().empty() && (proxies_.empty() || !std::ranges::all_of(proxies_, is_done))) {
    proxies_.remove_if([](Proxy& proxy) { return proxy.has_exited(); });
    if (proxies_.empty()) restart_fleet();
    if (proxies_.empty()) return;  // The board went with the last proxy.
    if (world_.now() > end) world_.fail("unsettled: the pool did not come to rest");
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
    act();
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
  }
  return {world_.fault(), world_.events_scheduled(), releases_.size(), history_.values_checked(),
          history_.values_excused()};
}

}  // namespace

Outcome simulate(std::uint64_t seed, Sabotage sabotage, bool verbose) {
  return Scenario(seed, sabotage, verbose).run();
}

}  // namespace mcring::sim
