// How the latest attempt to reach each backend ended, and what it has been sent. Connections write it when
// they open or fail, never per request, and any thread reads it.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "base/address.h"
#include "routing/traffic.h"

namespace mcring {

class Health {
 public:
  enum class State : std::uint8_t { connecting, up, down };

  enum class Cause : std::uint8_t {
    other,
    refusal,  // Its host says that nothing listens there.
    local,    // This host lacks descriptors, ports or memory.
  };

  struct Report {
    State state = State::connecting;
    std::string error;  // Why it is down.
    Cause cause = Cause::other;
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

  [[nodiscard]] TrafficSum& traffic() { return traffic_; }

 private:
  mutable std::mutex mutex_;
  Report report_;
  TrafficSum traffic_;
};

// An entry lasts as long as some connection holds it.
class HealthTable {
 public:
  [[nodiscard]] std::shared_ptr<Health> of(const Address& address) const {
    const std::scoped_lock lock(mutex_);
    if (entries_.size() >= prune_at_) {
      std::erase_if(entries_, [](const auto& entry) { return entry.second.expired(); });
      prune_at_ = 2 * entries_.size() + 16;
    }
    std::weak_ptr<Health>& entry = entries_[address];
    std::shared_ptr<Health> health = entry.lock();
    if (!health) entry = health = std::make_shared<Health>();
    return health;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::map<Address, std::weak_ptr<Health>> entries_;
  mutable std::size_t prune_at_ = 0;
};

}  // namespace mcring
