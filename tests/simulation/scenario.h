// One run: a fleet under traffic, with pool changes and mishaps, and then quiet until it has settled.
#pragma once

#include <cstdint>
#include <list>
#include <string>

#include "invariants.h"
#include "proxy.h"
#include "world.h"

namespace mcring::sim {

struct Outcome {
  std::string fault;  // Empty if it passed.
  std::uint64_t events = 0;
  std::uint64_t handoffs = 0;
  std::uint64_t failovers = 0;
  std::uint64_t copy_reads = 0;
  std::uint64_t values_checked = 0;
  std::uint64_t values_excused = 0;
};

// What goes wrong in a run, and so what more than "never stale" it can check.
enum class Weather : std::uint8_t {
  fair,        // Nothing: the pool must act as one memcached.
  outages,     // Backends fail one at a time and keep their items: keys that nobody writes must stay.
  sick_proxy,  // One proxy cannot reach a backend: that must not be marked.
  everything,
};

class Scenario {
 public:
  Scenario(std::uint64_t seed, Sabotage sabotage, bool verbose);
  [[nodiscard]] Outcome run();

 private:
  void set_the_scene();
  void change_file();
  void act();

  // In mishaps.cpp.
  void cause_mishap();
  void cause_outage(Server& server, bool loses_items);
  void cause_lone_outage();
  void blind_a_proxy();
  void avoid_partition();
  void replace_pool();
  void tempt_fate(const Server::Command& command);

  void restart_fleet();
  void start_proxy(const Wish& wish);
  void reload_within(Duration time);
  void settle();
  void check_licence(const Proxy& proxy);

  [[nodiscard]] std::size_t copies_of_board(const RingConfig& ring);
  [[nodiscard]] Proxy* find_proxy(const std::string& name);
  void note(const std::string& text) {
    world_.trace([&] { return "* " + text; });
  }

  World world_;
  Weather weather_;
  bool faultless_;
  bool stormy_ = false;
  History history_;
  Workload workload_;
  Network network_;
  CopyWatch copies_{network_, history_};
  Wish file_;
  Wish previous_file_;
  std::size_t fleet_size_;
  std::uint64_t copy_reads_ = 0;
  std::size_t started_ = 0;
  std::size_t names_given_ = 0;
  std::set<std::uint64_t> releases_;
  std::set<std::uint64_t> failovers_;
  TimePoint troubled_at_ = long_ago;
  RecordPtr newest_;
  std::list<Proxy> proxies_;
};

}  // namespace mcring::sim
