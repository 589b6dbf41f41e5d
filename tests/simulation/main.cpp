// Runs mcring's handoff and failover logic in simulated fleets, one for each seed.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <map>

#include "scenario.h"

// NOLINTNEXTLINE(bugprone-exception-escape): one that escapes is a failed test.
int main(int count, char** arguments) {
  using namespace mcring::sim;
  std::uint64_t first = 1;
  std::uint64_t seeds = 1;
  Sabotage sabotage = Sabotage::none;
  bool trace = false;
  const std::map<std::string, Sabotage> safeguards{
      {"lock", Sabotage::no_lock},   {"clean", Sabotage::no_clean},
      {"grace", Sabotage::no_grace}, {"journal", Sabotage::no_journal},
      {"lease", Sabotage::no_lease}, {"invalidation", Sabotage::no_invalidation}};

  CLI::App app("Simulates fleets of proxies. Exits 1 if any seed fails.");
  app.add_option("--first", first, "The first seed");
  app.add_option("--seeds", seeds, "How many seeds to run");
  app.add_option("--without", sabotage, "A safeguard to remove")
      ->transform(CLI::CheckedTransformer(safeguards));
  app.add_flag("--trace", trace, "Print everything that happens");
  CLI11_PARSE(app, count, arguments);

  Outcome total;
  std::uint64_t failed = 0;
  for (std::uint64_t seed = first; seed < first + seeds; ++seed) {
    const Outcome outcome = Scenario(seed, sabotage, trace).run();
    if (!outcome.fault.empty()) fmt::print("seed {}: {}\n", seed, outcome.fault);
    failed += outcome.fault.empty() ? 0U : 1U;
    total.events += outcome.events;
    total.handoffs += outcome.handoffs;
    total.failovers += outcome.failovers;
    total.copy_reads += outcome.copy_reads;
    total.values_checked += outcome.values_checked;
    total.values_excused += outcome.values_excused;
  }
  fmt::print(
      "{} seeds, {} failed: {} events, {} handoffs, {} failovers, {} reads of copies, {} values checked, {} "
      "revived by a late copy\n",
      seeds, failed, total.events, total.handoffs, total.failovers, total.copy_reads, total.values_checked,
      total.values_excused);
  return failed == 0 ? 0 : 1;
}
