// `plan`, which shows what a change of the file would move.
#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <map>

#include "base/json.h"
#include "cli/commands.h"
#include "cli/discover.h"
#include "cli/output.h"
#include "cli/table.h"
#include "config/loader.h"
#include "config/reload_rules.h"
#include "routing/forecast.h"

namespace mcring {
namespace {

constexpr std::size_t plan_bar_width = 30;
constexpr std::size_t most_moves_shown = 20;

std::string_view fate_of(const Forecast::Server& server) {
  if (server.is_in_old == server.is_in_new) return "stays";
  return server.is_in_new ? "joins" : "leaves";
}

// By server. The address is added where two have one name.
std::vector<std::string> labels_of(const Forecast& change) {
  std::map<std::string_view, int> uses;
  for (const Forecast::Server& server : change.servers) ++uses[server.name];
  std::vector<std::string> labels;
  labels.reserve(change.servers.size());
  for (const Forecast::Server& server : change.servers)
    labels.push_back(uses[server.name] > 1 ? label_of(server.name, server.address) : server.name);
  return labels;
}

void print_servers(const Forecast& change, const std::vector<std::string>& labels) {
  double full = 0;
  for (const Forecast::Server& server : change.servers)
    full = std::max(full, server.before + server.after - server.kept);
  Table table{"BACKEND", "", ">BEFORE", ">AFTER", ">GAINS", ">LOSES", "█ keeps  + gains  - loses"};
  const auto unless_zero = [](double fraction) { return fraction > 0 ? percent(fraction, 2) : ""; };
  for (std::size_t index = 0; index < labels.size(); ++index) {
    const Forecast::Server& server = change.servers[index];
    const double gains = server.after - server.kept;
    const double loses = server.before - server.kept;
    table.add({labels[index], server.is_in_old == server.is_in_new ? "" : std::string(fate_of(server)),
               percent(server.before, 2), percent(server.after, 2), unless_zero(gains), unless_zero(loses),
               bar(server.kept, full, plan_bar_width) + bar(gains, full, plan_bar_width, "+") +
                   bar(loses, full, plan_bar_width, "-")});
  }
  std::cout << table << '\n';
}

void print_moves(const Forecast& change, const std::vector<std::string>& labels) {
  if (change.moves.empty()) return;
  Table table{"FROM", "TO", ">KEYS", ""};
  const std::size_t shown = std::min(change.moves.size(), most_moves_shown);
  for (const Forecast::Move& move : std::span(change.moves).first(shown)) {
    table.add({labels[move.from], labels[move.to], percent(move.fraction, 3),
               bar(move.fraction, change.moves.front().fraction, plan_bar_width)});
  }
  std::cout << table;
  if (shown < change.moves.size())
    std::cout << fmt::format("and {} smaller moves, which --json lists\n", change.moves.size() - shown);
  std::cout << '\n';
}

void print_plan(const Forecast& change) {
  const std::vector<std::string> labels = labels_of(change);
  print_servers(change, labels);
  print_moves(change, labels);
  const std::string_view keys =
      change.changes_tag && !change.is_rehashed ? "the keys without a tag" : "the keys";
  std::cout << fmt::format("{} of {} would move.\n", change.moved > 0 ? percent(change.moved, 3) : "None",
                           keys);
  if (change.is_rehashed) {
    std::cout << "The hash changes, so keys go from each backend to all, by their new shares.\n";
  } else if (change.changes_tag) {
    std::cout << "The hash tag changes, so most keys that hold one would move.\n";
  }
}

// The moves are written one at a time, since large pools have millions.
void print_json_fields(const Forecast& change) {
  const std::vector<std::string> labels = labels_of(change);
  std::cout << fmt::format(
      "\"moved_fraction\": {}, \"rehashed\": {}, \"hash_tag_changed\": {},\n \"backends\": [", change.moved,
      change.is_rehashed, change.changes_tag);
  const char* separator = "\n  ";
  for (std::size_t index = 0; index < labels.size(); ++index) {
    const Forecast::Server& server = change.servers[index];
    std::cout << std::exchange(separator, ",\n  ")
              << json_text({{"name", labels[index]},
                            {"address", server.address.to_string()},
                            {"change", fate_of(server)},
                            {"before", server.before},
                            {"after", server.after},
                            {"gains", server.after - server.kept},
                            {"loses", server.before - server.kept}});
  }
  std::cout << "],\n \"moves\": [";
  separator = "\n  ";
  for (const Forecast::Move& move : change.moves) {
    std::cout << std::exchange(separator, ",\n  ")
              << json_text(
                     {{"from", labels[move.from]}, {"to", labels[move.to]}, {"fraction", move.fraction}});
  }
  std::cout << "]";
}

using Changes = std::vector<std::pair<std::string, Forecast>>;  // By pool, the default one first.

// The top level is the default pool's.
void print_json(const Changes& changes) {
  std::cout << "{";
  print_json_fields(changes.front().second);
  std::cout << ",\n \"pools\": {";
  const char* separator = "";
  for (const auto& [name, change] : std::span(changes).subspan(1)) {
    std::cout << std::exchange(separator, ",") << "\n \"" << name << "\": {";
    print_json_fields(change);
    std::cout << "}";
  }
  std::cout << "}}\n";
}

// Of the pools that both have.
Result<Changes> changes_between(const Config& before, const Config& after) {
  Changes changes;
  for (const PoolConfig& old_pool : before.pools) {
    const auto new_pool = std::ranges::find(after.pools, old_pool.name, &PoolConfig::name);
    if (new_pool == after.pools.end()) continue;
    // What DNS gives for one file can only be compared with addresses in the other.
    const bool asks_dns = !old_pool.services.empty() || !new_pool->services.empty();
    Result<RingConfig> old_ring = asks_dns ? discover(old_pool, before.dns) : old_pool.ring;
    if (!old_ring) return std::unexpected(old_ring.error());
    Result<RingConfig> new_ring = asks_dns ? discover(*new_pool, after.dns) : new_pool->ring;
    if (!new_ring) return std::unexpected(new_ring.error());
    changes.emplace_back(old_pool.name,
                         forecast(Placement(std::move(*old_ring)), Placement(std::move(*new_ring))));
  }
  return changes;
}

}  // namespace

int plan(const Invocation& before, const Invocation& after, bool as_json) {
  const Result<Config> old_config = load_config(before.path, before.overrides);
  if (!old_config) return report(old_config.error());
  const Result<Config> new_config = load_config(after.path, after.overrides);
  if (!new_config) return report(new_config.error());
  const Result<Changes> changes = changes_between(*old_config, *new_config);
  if (!changes) return report(changes.error());
  if (as_json) {
    print_json(*changes);
  } else {
    for (const auto& [name, change] : *changes) {
      if (changes->size() > 1) print_pool_heading(name);
      print_plan(change);
    }
  }
  if (const Result<void> reload = check_reload(*old_config, *new_config); !reload)
    return report({"a running proxy would refuse this change: " + reload.error().message});
  return finish_output();
}

}  // namespace mcring
