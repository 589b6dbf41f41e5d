// How the latest attempt to reach a backend ended. Workers write it when a connection opens or
// fails, never per request, and any thread reads it.
#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <utility>

namespace mcring {

class Health {
 public:
  enum class State : std::uint8_t { connecting, up, down };

  struct Report {
    State state = State::connecting;
    std::string error;  // Why it is down.
  };

  // Returns the state before.
  State update(Report report) {
    const std::scoped_lock lock(mutex_);
    return std::exchange(report_, std::move(report)).state;
  }

  [[nodiscard]] Report report() const {
    const std::scoped_lock lock(mutex_);
    return report_;
  }

 private:
  mutable std::mutex mutex_;
  Report report_;
};

}  // namespace mcring
