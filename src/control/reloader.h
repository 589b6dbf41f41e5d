// Watches the configuration file, on the control thread.
#pragma once

#include <functional>

#include "config/loader.h"
#include "control/change_detector.h"
#include "control/status.h"
#include "net/asio.h"

namespace mcring {

class Reloader {
 public:
  // `publish` is given each change that is accepted.
  Reloader(asio::io_context& io, ConfigSource source, Config running,
           std::function<void(const Config&)> publish);

  void reload_now();

  [[nodiscard]] const ReloadStatus& status() const { return status_; }

 private:
  void poll();
  [[nodiscard]] Reading read() const;
  [[nodiscard]] Result<Config> judge(const Reading& reading);
  void apply(const Reading& reading);

  ConfigSource source_;
  Config running_;
  ReloadStatus status_;
  std::function<void(const Config&)> publish_;
  ChangeDetector detector_;
  Timer timer_;
  bool watching_;
};

}  // namespace mcring
