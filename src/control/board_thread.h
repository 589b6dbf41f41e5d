// Runs the Coordinator, with its connections, on a thread of its own. A licence is short, so it must not
// wait for a file to be read, a ring to be built or a worker to catch up. It belongs to the control
// thread, but any thread may call on_oldest_topology().
#pragma once

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <functional>
#include <map>
#include <thread>
#include <vector>

#include "control/census.h"
#include "handoff/coordinator.h"
#include "net/runner.h"
#include "proxy/pool.h"

namespace mcring {

class BoardThread final : private Surroundings, private PoolHost {
 public:
  // These are called on this thread.
  struct Listeners {
    std::function<void(const Grant&)> grant;
    std::function<void(const HandoffReport&)> report;
    std::function<void(const Heat&)> heat;
  };

  BoardThread(const Commons& commons, const HealthTable& link_health, Coordinator::Setup setup, Wish wish,
              Listeners listeners);
  BoardThread(const BoardThread&) = delete;
  BoardThread& operator=(const BoardThread&) = delete;
  ~BoardThread();

  // Before start().
  [[nodiscard]] const Grant& first_grant() const { return coordinator_.first_grant(); }

  void start(std::vector<Endpoint> own_endpoints);
  void configure(Wish wish);
  void on_oldest_topology(std::size_t worker, std::uint64_t serial);

  // `done` is called on this thread.
  void take_census(Census::Done done);

  // Has the thread end, after a moment to let another proxy drive.
  void step_down();
  void join();
  // Ends it at once, and waits for that.
  void halt();

 private:
  [[nodiscard]] Link& link(const Address& backend) override;
  [[nodiscard]] Health::Report health(const Address& backend) override;
  void keep_links(const Addresses& backends) override;
  void start_dump(const Address& backend, std::shared_ptr<Dump> dump) override;
  [[nodiscard]] Router& router() override { return pool_.router(); }
  void wake() override { coordinating_.wake(); }
  void grant(const Grant& grant) override { listeners_.grant(grant); }
  void report(const HandoffReport& report) override;
  void show_heat(const Heat& heat) override { listeners_.heat(heat); }
  void wake_clients() override {}
  void on_plans_finished() override { wake(); }

  [[nodiscard]] TimePoint run_coordinator();

  Listeners listeners_;
  const HealthTable& link_health_;
  Access& access_;
  std::string log_prefix_;
  Loop loop_;
  Runner coordinating_;
  Pool pool_;
  std::map<Address, boost::intrusive_ptr<BackendConnection>> links_;
  Coordinator coordinator_;
  HandoffLog log_;
  Courier census_courier_{*this};
  Census census_{census_courier_};

  TimePoint stop_by_ = never;
  std::thread thread_;
};

}  // namespace mcring
