// One thread's connections to the backends, and the router that uses them.
#pragma once

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <cstddef>
#include <functional>
#include <map>
#include <vector>

#include "net/runner.h"
#include "proxy/backend_connection.h"
#include "proxy/backends.h"
#include "proxy/loop.h"
#include "proxy/process_stats.h"
#include "proxy/router.h"

namespace mcring {

// What the threads of a process share of one pool.
struct Commons {
  const ProcessStats& stats;
  TrafficSum& traffic;  // Of its clients.
  const HealthTable& health;
  Access& access;
};

class PoolHost {
 public:
  virtual void wake_clients() = 0;
  virtual void on_plans_finished() = 0;

 protected:
  ~PoolHost() = default;
};

class Pool final : private Backends {
 public:
  // Is told that no request is left under a topology with a lower serial number.
  using OnOldest = std::function<void(std::uint64_t serial)>;

  Pool(Loop& loop, PoolHost& host, const Commons& commons, std::size_t lanes, OnOldest on_oldest);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  [[nodiscard]] Router& router() { return router_; }
  [[nodiscard]] const Access& access() const { return commons_.access; }

 private:
  using Connections = std::vector<boost::intrusive_ptr<BackendConnection>>;  // One per lane.

  [[nodiscard]] std::vector<Link*> connect(const Topology::Node& node, Duration timeout) override;
  void keep_only(const std::vector<const Topology*>& in_use) override;
  void wake_router() override { routing_.wake(); }
  void wake_clients() override { host_.wake_clients(); }
  [[nodiscard]] std::vector<Stat> own_stats(PoolReply::Topic topic) const override {
    return commons_.stats.report(topic);
  }
  [[nodiscard]] TimePoint run_router();

  Loop& loop_;
  PoolHost& host_;
  Commons commons_;
  OnOldest on_oldest_;
  std::size_t lanes_;
  std::map<Address, Connections> by_address_;
  Runner routing_;
  Router router_;
  TrafficSum::Part counted_{commons_.traffic, router_.traffic()};
};

}  // namespace mcring
