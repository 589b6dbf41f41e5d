// A proxy: mcring's own Coordinator and Routers, on simulated threads and connections.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "client.h"
#include "handoff/coordinator.h"
#include "network.h"

namespace mcring::sim {

class Worker final : private Backends {
 public:
  Worker(Network& network, const Thread& runs_on);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  const Thread& thread;
  std::function<void(std::uint64_t)> on_oldest = [](std::uint64_t) {};

  std::function<void()> on_idle = [] {};

  [[nodiscard]] Router& router() { return router_; }
  [[nodiscard]] std::deque<Client>& clients() { return clients_; }

 private:
  [[nodiscard]] std::vector<Link*> connect(const Topology::Node& node, Duration timeout) override;
  void keep_only(const std::vector<const Topology*>& in_use) override;
  void wake_router() override { alarm_.wake(); }

  void wake_clients() override;
  [[nodiscard]] std::vector<Stat> own_stats(PoolReply::Topic /*topic*/) const override { return {}; }
  [[nodiscard]] TimePoint run();

  Network& network_;
  Alarm alarm_;
  std::map<Address, Connection> connections_;
  Router router_;
  std::deque<Client> clients_;
};

class Proxy final : private Surroundings {
 public:
  Proxy(Network& network, Workload& workload, const std::string& called, Wish wish);
  Proxy(const Proxy&) = delete;
  Proxy& operator=(const Proxy&) = delete;
  ~Proxy();

  void reload(Wish wish);
  void pause(Duration time, bool every_thread);
  void drain();  // As on SIGTERM.

  [[nodiscard]] bool is_paused() const { return board_thread_.is_paused(); }
  [[nodiscard]] bool is_draining() const { return draining_; }
  [[nodiscard]] bool has_exited() { return coordinator_->has_stopped(); }
  [[nodiscard]] bool is_settled() const {
    return report_.generation == generation_ && report_.settled() && report_.licensed &&
           report_.record->board.marks.empty();
  }
  [[nodiscard]] const HandoffReport& last_report() const { return report_; }
  [[nodiscard]] Client& client() { return workers_.front().clients().front(); }

  // The board that its workers may route by at this moment, if any.
  [[nodiscard]] const Board* licensed_board() const;

  const std::string name;
  std::function<void(const Proxy&)> on_licence = [](const Proxy&) {};

 private:
  [[nodiscard]] Link& link(const Address& backend) override;
  [[nodiscard]] Health::Report health(const Address& backend) override { return links_.at(backend).health(); }
  void keep_links(const Addresses& /*backends*/) override {}
  void start_dump(const Address& backend, std::shared_ptr<Dump> dump) override;
  [[nodiscard]] Router& router() override { return sweeper_.router(); }
  void wake() override { alarm_.wake(); }
  void grant(const Grant& grant) override;
  void report(const HandoffReport& report) override;
  void show_heat(const Heat& /*heat*/) override {}
  [[nodiscard]] TimePoint run();
  [[nodiscard]] bool is_drained();

  Network& network_;
  std::deque<Thread> threads_;
  Thread& board_thread_;
  Alarm alarm_;
  std::deque<Worker> workers_;
  Worker sweeper_;
  std::map<Address, Connection> links_;
  std::optional<Coordinator> coordinator_;
  std::uint64_t generation_ = 1;
  HandoffReport report_;
  TimePoint licensed_until_ = long_ago;
  bool renewed_ = false;
  RecordPtr licensed_;
  bool draining_ = false;
  bool stopping_ = false;
};

}  // namespace mcring::sim
