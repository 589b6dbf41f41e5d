// Keeps a pool's secrets as their files have them, on the control thread. While those cannot be used, as
// between the arrival of a certificate and of its key, the ones before stay.
#pragma once

#include <optional>
#include <string>

#include "control/secret_files.h"
#include "net/asio.h"

namespace mcring {

class SecretWatcher {
 public:
  SecretWatcher(asio::io_context& io, Access& access) : access_(access), timer_(io) {}

  // The first call throws if they cannot be used.
  void follow(const PoolConfig& pool);

  // Why the files are not in force, or nothing.
  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  void watch_on(std::string problem);
  [[nodiscard]] std::string take_files();

  Access& access_;
  SecurityConfig config_;
  std::string heading_;
  std::optional<SecretTexts> in_force_;
  std::string problem_;
  bool has_started_ = false;
  Timer timer_;
};

}  // namespace mcring
