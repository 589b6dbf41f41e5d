// `status` and `ready`, which ask a running proxy.
#include <fmt/format.h>

#include <iostream>

#include "admin/admin_client.h"
#include "base/units.h"
#include "cli/output.h"
#include "cli/running_proxy.h"
#include "cli/table.h"
#include "config/loader.h"

namespace mcring {
namespace {

std::string hit_rate(const Json& traffic) {
  const double hits = traffic.at("hits");
  const double reads = hits + traffic.at("misses").get<double>();
  return reads > 0 ? percent(hits / reads, 1) : "-";
}

std::string mebibytes(const Json& bytes) {
  return bytes.is_null() ? "-" : fmt::format("{:.1f} MiB", bytes.get<double>() / mib);
}

std::string state_of(const Json& backend) {
  std::string state = words(backend.at("state"));
  if (!backend.at("failover").is_null()) state += ", marked " + words(backend.at("failover"));
  if (backend.at("role") != "member") state += ", " + words(backend.at("role"));
  return state;
}

void print_backends(const Json& backends) {
  double requests = 0;
  double items = 0;
  for (const Json& backend : backends) {
    requests += backend.at("traffic").at("requests").get<double>();
    items += backend.at("items").is_null() ? 0 : backend.at("items").get<double>();
  }
  const auto with_share = [](const Json& count, double total) {
    return count.is_null() ? "-"
                           : fmt::format("{} {:>6}", count.dump(),
                                         percent(total > 0 ? count.get<double>() / total : 0, 1));
  };
  Table table{"BACKEND", "ADDRESS",   "STATE", ">SHARE",  ">ITEMS",
              ">MEMORY", ">REQUESTS", ">HITS", ">ERRORS", ""};
  for (const Json& backend : backends) {
    const Json& traffic = backend.at("traffic");
    table.add({backend.at("name"), backend.at("address"), state_of(backend), percent(backend.at("share"), 1),
               with_share(backend.at("items"), items), mebibytes(backend.at("bytes")),
               with_share(traffic.at("requests"), requests), hit_rate(traffic), traffic.at("errors").dump(),
               words(backend.at("error"))});
  }
  std::cout << table;
}

void print_hot_keys(const Json& keys) {
  if (keys.empty()) return;
  Table table{"HOT KEY", ">READS/S", ">WRITES/S", ">SHARE", "OWNER", "COPIES"};
  for (const Json& key : keys) {
    std::vector<std::string> hosts;
    for (const Json& copy : key.at("copies")) hosts.push_back(copy.at("backend"));
    table.add({key.at("key").is_null() ? "(hidden) " + words(key.at("tag")) : words(key.at("key")),
               key.at("reads_per_second").dump(), key.at("writes_per_second").dump(),
               percent(key.at("share"), 1), key.at("owner"),
               hosts.size() > 4 ? fmt::format("on {} backends", hosts.size())
                                : fmt::to_string(fmt::join(hosts, ", "))});
  }
  std::cout << '\n' << table;
}

void print_status(const Json& status) {
  const Json& handoff = status.at("handoff");
  const Json& traffic = status.at("traffic");
  std::cout << fmt::format(
      "Pool: {}{}. Requests: {}. Hits: {}. Errors: {}.\n", stage_of(handoff),
      handoff.at("active").get<bool>() ? ", " + percent(handoff.at("progress"), 0) + " done" : "",
      traffic.at("requests").dump(), hit_rate(traffic), traffic.at("errors").dump());
  for (const std::string& problem : problems_of(status)) std::cout << problem << '\n';
  std::cout << '\n';
  print_backends(status.at("backends"));
  print_hot_keys(status.at("hot_keys"));
}

}  // namespace

int show_status(const Invocation& invocation) {
  const Result<std::vector<Json>> pools = fetch_pools(admin_of(invocation), "full&");
  if (!pools) return report(pools.error());
  const Json& process = pools->front();
  std::cout << fmt::format("mcring {}, {} for {} s. Generation: {}. Clients: {}. Buffers: {}.\n",
                           words(process.at("version")),
                           process.at("serving").get<bool>() ? "serving" : "stopping after serving",
                           process.at("uptime_seconds").dump(), process.at("generation").dump(),
                           process.at("clients").dump(), mebibytes(process.at("memory").at("used_bytes")));
  for (const Json& pool : *pools) {
    if (pools->size() > 1) print_pool_heading(words(pool.at("pool")));
    print_status(pool);
  }
  return finish_output();
}

int check_ready(const Invocation& invocation) {
  // A proxy goes on serving while its file is broken or at odds with its options, and must not be restarted
  // for that.
  Invocation usable = invocation;
  if (!usable.overrides.contains("admin") && !load_config(usable.path, usable.overrides)) {
    usable.overrides.clear();
    if (!load_config(usable.path, {})) usable.path.clear();
  }
  const Result<Address> admin = admin_of(usable);
  const Result<std::string> answer = admin ? fetch_page(*admin, "/ready") : std::unexpected(admin.error());
  return answer ? exit_done : report(answer.error());
}

}  // namespace mcring
