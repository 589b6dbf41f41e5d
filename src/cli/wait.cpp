// `status --wait`, which follows a handoff to its end.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <iostream>
#include <set>
#include <thread>

#include "base/clock.h"
#include "base/printable.h"
#include "cli/output.h"
#include "cli/running_proxy.h"
#include "cli/table.h"

namespace mcring {
namespace {

// Longer than a proxy takes to notice that its file has changed.
constexpr auto between_looks = std::chrono::milliseconds(250);
constexpr std::size_t progress_width = 30;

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
      std::cout << problem << '\n' << std::flush;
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
    if (Clock::now() >= give_up_at) return failure("the pool is not stable yet; keep its backends running");
  }
}

}  // namespace

int await_handoff(const Invocation& invocation, const WaitTerms& terms) {
  const Result<std::vector<Json>> pools = await_rest(admin_of(invocation), terms);
  if (!pools) return report(pools.error());
  if (is_refused(pools->front()))
    return report({"the proxy has refused its file: " + words(pools->front().at("reload").at("error"))});
  for (const Json& pool : *pools) std::cout << verdict_on(pool) << '\n';
  return finish_output();
}

}  // namespace mcring
