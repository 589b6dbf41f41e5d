// `status` and `ready`, which ask a running proxy.
#include <fmt/format.h>
#include <unistd.h>

#include <iostream>
#include <set>
#include <thread>

#include "admin/admin_client.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/printable.h"
#include "cli/commands.h"
#include "cli/table.h"
#include "config/loader.h"

namespace mcring {
namespace {

// Longer than a proxy takes to notice that its file has changed.
constexpr auto between_looks = std::chrono::milliseconds(250);
constexpr std::size_t progress_width = 30;

Result<Address> admin_of(const Invocation& invocation) {
  const Result<Config> config =
      load_config(invocation.overrides.contains("admin") ? "" : invocation.path, invocation.overrides);
  if (!config)
    return Error{config.error().message + ". To ask the proxy all the same, name its port with --admin"};
  if (!config->process.admin) return Error{"the admin port is off; set 'admin' to an address"};
  return *config->process.admin;
}

Result<Json> fetch_status(const Result<Address>& admin, std::string_view target) {
  const Result<std::string> text = admin ? fetch_page(*admin, target) : admin.error();
  if (!text) return text.error();
  Json status = Json::parse(*text, nullptr, false);
  if (!status.contains("handoff"))
    return Error{admin->to_string() + " is not mcring's admin port; name that with --admin"};
  return status;
}

// One for each pool.
Result<std::vector<Json>> fetch_pools(const Result<Address>& admin, const std::string& query) {
  Result<Json> first = fetch_status(admin, "/status?" + query + "pool=default");
  if (!first) return first.error();
  std::vector<Json> pools(1, *first);
  for (const std::string name : first->at("pools")) {
    if (name == default_pool) continue;
    Result<Json> next = fetch_status(admin, fmt::format("/status?{}pool={}", query, name));
    if (!next) return next.error();
    pools.push_back(std::move(*next));
  }
  return pools;
}

std::string words(const Json& text) {
  return text.is_null() ? "" : printable(text.get<std::string>());
}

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

std::string stage_of(const Json& handoff) {
  std::string state = words(handoff.at("state"));
  if (!handoff.at("active").get<bool>() || state == "starting") return state;
  if (state == "stable") return "waiting";
  return state == "drain"
             ? fmt::format("drain, {} keys swept", handoff.at("keys_moved").at("by_sweep").dump())
             : state;
}

std::vector<std::string> problems_of(const Json& status) {
  std::vector<std::string> lines;
  for (const Json& problem : status.at("problems")) lines.push_back(words(problem));
  if (const Json& keeper = status.at("handoff").at("held_by"); !keeper.is_null())
    lines.push_back("Held back by a proxy that has the present ring: " + words(keeper));
  return lines;
}

// By its name or address, or the start of one up to a dot or the port, as for a pod.
bool is_listed(const Json& status, const std::string& wanted) {
  return std::ranges::any_of(status.at("backends"), [&](const Json& backend) {
    return std::ranges::any_of(
        std::array{words(backend.at("name")), words(backend.at("address"))}, [&](const std::string& text) {
          return text == wanted || text.starts_with(wanted + ".") || text.starts_with(wanted + ":");
        });
  });
}

bool is_refused(const Json& status) {
  return !status.at("reload").at("error").is_null();
}

// Whether more waiting would change nothing.
bool is_at_rest(const Json& status, const std::vector<std::string>& without) {
  if (status.at("reload").at("pending").get<bool>()) return false;
  const Json& handoff = status.at("handoff");
  return is_refused(status) || (!handoff.at("active").get<bool>() && !handoff.at("lapsed").get<bool>() &&
                                std::ranges::none_of(without, [&](const std::string& backend) {
                                  return is_listed(status, backend);
                                }));
}

std::string verdict_on(const Json& status) {
  const auto released = status.at("handoff").at("released").get<std::vector<std::string>>();
  return printable(fmt::format(
      "The pool{} is stable, on {} backends.{}{}",
      status.at("pools").size() > 1 ? " " + words(status.at("pool")) : "", status.at("backends").size(),
      released.empty() ? "" : " These can be switched off: ", fmt::join(released, ", ")));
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

// On a terminal it redraws one line. Elsewhere it writes a line for each stage and each tenth.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  void show(const Json& status) {
    for (const std::string& problem : problems_of(status)) {
      if (!said_.insert(problem).second) continue;
      erase();
      std::cout << problem << std::endl;
    }
    const Json& handoff = status.at("handoff");
    if (!handoff.at("active").get<bool>()) return;
    const double done = handoff.at("progress");
    const std::string filled = bar(done, 1, progress_width);
    const std::string line =
        fmt::format("[{:{}}] {:>4}  {}", filled, progress_width, percent(done, 0), stage_of(handoff));
    const std::pair step(words(handoff.at("state")), static_cast<int>(10 * done));
    if (redraws_) std::cout << clear_line << line;
    if (!redraws_ && std::exchange(step_, step) != step) std::cout << line << '\n';
    std::cout.flush();
  }

 private:
  static constexpr const char* clear_line = "\r\x1b[K";

  void erase() const { std::cout << (redraws_ ? clear_line : "") << std::flush; }

  bool redraws_ = isatty(STDOUT_FILENO) != 0;
  std::pair<std::string, int> step_;
  std::set<std::string> said_;
};

// A script may have written the file an instant ago, so one look at a proxy at rest is not enough.
Result<std::vector<Json>> await_rest(const Result<Address>& admin, const WaitTerms& terms) {
  const TimePoint give_up_at = terms.limit ? Clock::now() + *terms.limit : never;
  ProgressBar progress;
  for (int looks_at_rest = 0;; std::this_thread::sleep_for(between_looks)) {
    Result<std::vector<Json>> pools = fetch_pools(admin, "");
    if (!pools) return pools;
    const auto busy =
        std::ranges::find_if(*pools, [&](const Json& pool) { return !is_at_rest(pool, terms.without); });
    looks_at_rest = busy == pools->end() ? looks_at_rest + 1 : 0;
    if (looks_at_rest == 2) return pools;
    if (looks_at_rest > 0) continue;
    progress.show(*busy);
    if (Clock::now() >= give_up_at) return Error{"the pool is not stable yet; keep its backends running"};
  }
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

int await_handoff(const Invocation& invocation, const WaitTerms& terms) {
  const Result<std::vector<Json>> pools = await_rest(admin_of(invocation), terms);
  if (!pools) return report(pools.error());
  if (is_refused(pools->front()))
    return report({"the proxy has refused its file: " + words(pools->front().at("reload").at("error"))});
  for (const Json& pool : *pools) std::cout << verdict_on(pool) << '\n';
  return finish_output();
}

int check_ready(const Invocation& invocation) {
  // A proxy goes on serving while its file is broken, and must not be restarted for that.
  const bool is_broken = !load_config(invocation.path, invocation.overrides);
  const Result<Address> admin = admin_of(is_broken ? Invocation{"", invocation.overrides} : invocation);
  const Result<std::string> answer = admin ? fetch_page(*admin, "/ready") : admin.error();
  return answer ? exit_done : report(answer.error());
}

}  // namespace mcring
