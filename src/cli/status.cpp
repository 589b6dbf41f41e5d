// `status` and `ready`, which ask a running proxy.
#include <fmt/format.h>
#include <unistd.h>

#include <iostream>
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

// A proxy goes on running while its file is broken, so that must not hide it.
Result<Address> admin_of(const Invocation& invocation) {
  Result<Config> config =
      load_config(invocation.overrides.contains("admin") ? "" : invocation.path, invocation.overrides);
  if (!config) config = load_config("", invocation.overrides);
  if (!config) return config.error();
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
  const std::string state = words(handoff.at("state"));
  if (!handoff.at("active").get<bool>() || state == "starting") return state;
  if (state == "stable") return "waiting";
  return state == "drain"
             ? fmt::format("drain, {} keys swept", handoff.at("keys_moved").at("by_sweep").dump())
             : state;
}

std::vector<std::string> problems_of(const Json& status) {
  std::vector<std::string> lines;
  const auto add = [&](std::string_view heading, const Json& text) {
    if (!text.is_null()) lines.push_back(fmt::format("{}: {}", heading, words(text)));
  };
  add("The file was refused", status.at("reload").at("error"));
  for (const Json& setting : status.at("reload").at("restart_required")) add("Needs a restart", setting);
  for (const Json& name : status.at("dns").at("failing"))
    add("Cannot resolve " + words(name.at("name")), name.at("error"));
  add("DNS", status.at("dns").at("problem"));
  add("Held back by a proxy that has the present ring", status.at("handoff").at("held_by"));
  add("Handoff", status.at("handoff").at("problem"));
  return lines;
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

// On a terminal it redraws one line. Elsewhere it writes a line for each stage and each tenth.
class ProgressBar {
 public:
  void show(const Json& handoff) {
    const double done = handoff.at("progress");
    const std::string filled = bar(done, 1, progress_width);
    const std::string line =
        fmt::format("[{:{}}] {:>4}  {}", filled, progress_width, percent(done, 0), stage_of(handoff));
    const std::pair step(words(handoff.at("state")), static_cast<int>(10 * done));
    if (redraws_) std::cout << clear_line << line;
    if (!redraws_ && std::exchange(step_, step) != step) std::cout << line << '\n';
    std::cout.flush();
  }

  void say(std::string_view line) const { std::cout << (redraws_ ? clear_line : "") << line << std::endl; }
  void erase() const { std::cout << (redraws_ ? clear_line : "") << std::flush; }

 private:
  static constexpr const char* clear_line = "\r\x1b[K";

  bool redraws_ = isatty(STDOUT_FILENO) != 0;
  std::pair<std::string, int> step_;
};

}  // namespace

int show_status(const Invocation& invocation) {
  const Result<Json> fetched = fetch_status(admin_of(invocation), "/status?full");
  if (!fetched) return report(fetched.error());
  const Json& status = *fetched;
  const Json& handoff = status.at("handoff");
  const Json& traffic = status.at("traffic");
  std::cout << fmt::format("mcring {}, {} for {} s, generation {}\n", words(status.at("version")),
                           status.at("serving").get<bool>() ? "serving" : "stopping after serving",
                           status.at("uptime_seconds").dump(), status.at("generation").dump())
            << fmt::format("Clients: {}. Requests: {}. Hits: {}. Errors: {}. Buffers: {}.\n",
                           status.at("clients").dump(), traffic.at("requests").dump(), hit_rate(traffic),
                           traffic.at("errors").dump(), mebibytes(status.at("memory").at("used_bytes")))
            << fmt::format("Pool: {}{}\n", stage_of(handoff),
                           handoff.at("active").get<bool>()
                               ? ", " + percent(handoff.at("progress"), 0) + " done"
                               : "");
  for (const std::string& problem : problems_of(status)) std::cout << problem << '\n';
  std::cout << '\n';
  print_backends(status.at("backends"));
  return finish_output();
}

int await_handoff(const Invocation& invocation, std::optional<std::chrono::milliseconds> limit) {
  const Result<Address> admin = admin_of(invocation);
  const TimePoint give_up_at = limit ? Clock::now() + *limit : never;
  ProgressBar progress;
  std::vector<std::string> said;
  std::vector<std::string> leaving;
  const auto fail = [&](const Error& error) {
    progress.erase();
    return report(error);
  };
  // A script may have written the file an instant ago, so one look at a quiet proxy is not enough.
  for (bool was_quiet = false;; std::this_thread::sleep_for(between_looks)) {
    const Result<Json> status = fetch_status(admin, "/status");
    if (!status) return fail(status.error());
    const Json& handoff = status->at("handoff");
    const Json& reload = status->at("reload");
    const bool is_refused = !reload.at("error").is_null();
    const bool is_quiet =
        !reload.at("pending").get<bool>() && (is_refused || !handoff.at("active").get<bool>());
    if (std::exchange(was_quiet, is_quiet) && is_quiet) {
      if (is_refused) return fail({"the proxy has refused its file: " + words(reload.at("error"))});
      // A second handoff may have brought one back.
      for (const Json& backend : status->at("backends"))
        std::erase(leaving, label_of(backend.at("name"), *parse_address(words(backend.at("address")), 0)));
      progress.say(leaving.empty()
                       ? "The pool is stable."
                       : printable(fmt::format("The pool is stable. These can be switched off: {}",
                                               fmt::join(leaving, ", "))));
      return finish_output();
    }
    if (is_quiet) continue;
    if (Clock::now() >= give_up_at) return fail({"the pool is not stable yet; keep its backends running"});
    // Until keys move, a handoff can still be called off.
    if (handoff.at("state") != "stable" && handoff.at("state") != "clean")
      leaving = handoff.at("leaving").get<std::vector<std::string>>();
    const std::vector<std::string> problems = problems_of(*status);
    for (const std::string& problem : problems) {
      if (std::ranges::find(said, problem) == said.end()) progress.say(said.emplace_back(problem));
    }
    if (handoff.at("active").get<bool>()) progress.show(handoff);
  }
}

int check_ready(const Invocation& invocation) {
  const Result<Address> admin = admin_of(invocation);
  const Result<std::string> answer = admin ? fetch_page(*admin, "/ready") : admin.error();
  return answer ? exit_done : report(answer.error());
}

}  // namespace mcring
