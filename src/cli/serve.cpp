#include <csignal>
#include <cstdlib>
#include <optional>

#include "admin/admin_server.h"
#include "base/log.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "config/loader.h"
#include "control/service.h"

namespace mcring {

namespace {

void run_service(const Config& config, const ConfigSource& source) {
  asio::io_context control;
  Service service(control, config, source);
  std::optional<AdminServer> admin;
  if (const auto& address = config.process.admin) {
    admin.emplace(control, *address, service);
    log::info("the admin port is on " + address->to_string());
  }
  service.run();
}

}  // namespace

int serve(const Invocation& invocation) {
  const Result<ConfigSource> source = open_config(invocation.path, invocation.overrides);
  const Result<Config> config = source.and_then(parse_config);
  if (!config) return report(config.error());

  // A log reader that goes away must not take the proxy with it.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  run_service(*config, *source);
  if (!log::drain()) std::_Exit(exit_done);
  return exit_done;
}

}  // namespace mcring
