#include "control/reloader.h"

#include <fmt/format.h>

#include <filesystem>
#include <utility>

#include "base/file.h"
#include "base/log.h"
#include "config/reload_rules.h"
#include "control/secret_files.h"

namespace mcring {
namespace {

constexpr auto poll_interval = std::chrono::milliseconds(100);
static_assert(poll_interval * ChangeDetector::readings_at_rest < std::chrono::seconds(1),
              "a change is taken within a second");

}  // namespace

Reloader::Reloader(asio::io_context& io, ConfigSource source, Config started_with,
                   std::function<void(const Config&)> publish)
    : source_(std::move(source)),
      started_with_(std::move(started_with)),
      publish_(std::move(publish)),
      detector_({.text = source_.text}),
      timer_(io),
      watching_(std::filesystem::is_regular_file(source_.path)) {  // A pipe can be read only once.
  if (watching_) poll();
}

void Reloader::reload_now() {
  if (!watching_) return log::info("there is no configuration file to reload");
  const Reading reading = read();
  // A refusal can be for a certificate that has been put right since.
  if (detector_.changed(reading) || status_.error) return apply(reading);
  log::info(source_.path + " is unchanged");
}

void Reloader::poll() {
  timer_.expires_after(poll_interval);
  timer_.async_wait([this](ErrorCode cancelled) {
    if (cancelled) return;
    const Reading reading = read();
    if (detector_.settled(reading)) apply(reading);
    status_.is_pending = !detector_.has_handled(reading);
    poll();
  });
}

Reading Reloader::read() const {
  Result<std::string> text = read_file(source_.path);
  return text ? Reading{true, std::move(*text)} : Reading{false, text.error().message};
}

Result<Config> Reloader::judge(const Reading& reading) {
  if (!reading.readable) return failure(reading.text);
  source_.text = reading.text;
  Result<Config> config = parse_config(source_);
  if (!config) return config;
  Result<void> checked = check_reload(started_with_, *config);
  // The pools read them again, but only here can the file be refused whole.
  if (checked) checked = check_secrets(*config);
  return checked ? config : failure(source_.path + ": " + checked.error().message);
}

void Reloader::apply(const Reading& reading) {
  const Result<Config> config = judge(reading);
  if (!config) {
    status_.error = config.error().message;
    ++status_.refusals;
    return log::error("reload refused, keeping the current pool: " + config.error().message);
  }
  ++status_.generation;
  status_.error.reset();
  status_.restart_required = settings_for_restart(started_with_, *config);
  publish_(*config);
  log::info(fmt::format("reloaded {}: generation {}", source_.path, status_.generation));
  if (!status_.restart_required.empty()) {
    log::warning(fmt::format("{}: a change to {} needs a restart; the rest of the file is in force",
                             source_.path, fmt::join(status_.restart_required, ", ")));
  }
}

}  // namespace mcring
