// Watches the configuration file on the control thread, and builds the ring of each accepted change.
#pragma once

#include <functional>
#include <string>

#include "config/config.h"
#include "config/overrides.h"
#include "control/change_detector.h"
#include "control/status.h"
#include "net/asio.h"

namespace mcring {

// Where a running configuration came from.
struct ConfigSource {
  std::string path;  // Empty if there is no file.
  std::string text;
  Overrides overrides;
};

// The configuration that a source gives.
Result<Config> configure(const ConfigSource& source);

class Reloader {
 public:
  // `publish` is called after each change of the file in `status`.
  Reloader(asio::io_context& io, ConfigSource source, ProcessConfig running, Status& status,
           std::function<void()> publish);

  void reload_now();

 private:
  void poll();
  [[nodiscard]] Reading read() const;
  void apply(const Reading& reading);

  ConfigSource source_;
  ProcessConfig running_;
  Status& status_;
  std::function<void()> publish_;
  ChangeDetector detector_;
  Timer timer_;
  bool watching_;
};

}  // namespace mcring
