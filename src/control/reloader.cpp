#include "control/reloader.h"

#include <fmt/format.h>

#include <filesystem>
#include <utility>

#include "base/log.h"
#include "config/loader.h"

namespace mcring {
namespace {

constexpr auto poll_interval = std::chrono::milliseconds(100);
static_assert(poll_interval * ChangeDetector::readings_at_rest < std::chrono::seconds(1),
              "a change is taken within a second");

}  // namespace

Result<Config> configure(const ConfigSource& source) {
  Result<Config> config = source.path.empty() ? Config{} : parse_config(source.text, source.path);
  return config ? with_overrides(std::move(*config), source.overrides) : config;
}

Reloader::Reloader(asio::io_context& io, ConfigSource source, ProcessConfig running, Status& status,
                   std::function<void()> publish)
    : source_(std::move(source)),
      running_(std::move(running)),
      status_(status),
      publish_(std::move(publish)),
      detector_({.text = source_.text}),
      timer_(io),
      watching_(std::filesystem::is_regular_file(source_.path)) {  // A pipe can be read only once.
  if (watching_) poll();
}

void Reloader::reload_now() {
  if (!watching_) return log::info("there is no configuration file to reload");
  const Reading reading = read();
  if (detector_.changed(reading)) return apply(reading);
  if (status_.reload_error)
    return log::error("reload refused, keeping the current pool: " + *status_.reload_error);
  log::info(source_.path + " is unchanged");
}

void Reloader::poll() {
  timer_.expires_after(poll_interval);
  timer_.async_wait([this](ErrorCode cancelled) {
    if (cancelled) return;
    const Reading reading = read();
    if (detector_.settled(reading)) apply(reading);
    poll();
  });
}

Reading Reloader::read() const {
  Result<std::string> text = read_config_file(source_.path);
  return text ? Reading{true, std::move(*text)} : Reading{false, text.error().message};
}

void Reloader::apply(const Reading& reading) {
  source_.text = reading.text;
  Result<Config> config = reading.readable ? configure(source_) : Error{reading.text};
  if (!config) {
    status_.reload_error = config.error().message;
    return log::error("reload refused, keeping the current pool: " + config.error().message);
  }
  status_.accept(*config);
  status_.reload_error.reset();
  status_.restart_required = changed_settings(running_, config->process);
  log::info(fmt::format("reloaded {}: generation {}, {} backends", source_.path, status_.file.generation,
                        status_.file.placement->node_count()));
  publish_();
  if (!status_.restart_required.empty()) {
    log::warning(fmt::format("{}: a change to {} needs a restart; the rest of the file is in force",
                             source_.path, fmt::join(status_.restart_required, ", ")));
  }
}

}  // namespace mcring
