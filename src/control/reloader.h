// Watches the configuration file, on the control thread.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "config/loader.h"
#include "control/change_detector.h"
#include "net/asio.h"

namespace mcring {

struct ReloadStatus {
  std::uint64_t generation = 1;
  std::uint64_t refusals = 0;
  bool is_pending = false;  // The file has changed, and is not yet at rest.
  std::optional<std::string> error;
  std::vector<std::string> restart_required;  // Settings that differ between the file and the process.
};

class Reloader {
 public:
  // `publish` is given each change that is accepted.
  Reloader(asio::io_context& io, ConfigSource source, Config started_with,
           std::function<void(const Config&)> publish);

  void reload_now();

  [[nodiscard]] const ReloadStatus& status() const { return status_; }

 private:
  void poll();
  [[nodiscard]] Reading read() const;
  [[nodiscard]] Result<Config> judge(const Reading& reading);
  void apply(const Reading& reading);

  ConfigSource source_;
  Config started_with_;
  ReloadStatus status_;
  std::function<void(const Config&)> publish_;
  ChangeDetector detector_;
  Timer timer_;
  bool watching_;
};

}  // namespace mcring
