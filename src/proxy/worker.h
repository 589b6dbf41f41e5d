// One thread with its own loop, clients and backend connections. Workers share nothing on the request path.
// Any thread may call the public methods; they post to the worker's.
#pragma once

#include <boost/intrusive/list.hpp>
#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "net/listener.h"
#include "proxy/client_session.h"
#include "proxy/entrance.h"
#include "proxy/loop.h"
#include "proxy/pool.h"
#include "proxy/process_stats.h"

namespace mcring {

class Worker final : private SessionHost, private PoolHost {
 public:
  // Its part in one pool. `on_oldest` is called on the worker's thread.
  struct Share {
    Commons commons;
    std::vector<std::string> prefixes;
    Pool::OnOldest on_oldest;
  };

  // The other methods name a pool by its index in `shares`. The first is the default.
  Worker(ProcessStats& stats, const std::vector<Share>& shares, std::size_t connections_per_backend);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  [[nodiscard]] asio::io_context& io() { return loop_.io; }
  [[nodiscard]] Sketch& sketch(std::size_t pool) { return pools_[pool].router().sketch(); }

  void start(std::vector<Grant> grants, std::vector<Endpoint> own_endpoints);
  void accept(std::size_t pool, Grant grant);
  void adopt(std::size_t pool, Accepted client);

  // Closes each client once it has its answers. Calls `done`, on the worker's thread, when none is left.
  void drain(std::function<void()> done);

  // Ends the thread and waits for it.
  void stop();

 private:
  [[nodiscard]] bool draining() const override { return static_cast<bool>(on_drained_); }
  void on_closed(ClientSession& session) override;
  void wake_clients() override;

  void on_plans_finished() override { report_if_drained(); }
  void report_if_drained();
  [[nodiscard]] TimePoint relieve_memory();
  void close_stalled_clients();

  ProcessStats& stats_;
  std::size_t lanes_;
  Loop loop_;
  std::deque<Pool> pools_;
  std::deque<Entrance> entrances_;  // By pool.
  Runner relieving_;
  boost::intrusive::list<ClientSession> sessions_;
  std::size_t adopted_ = 0;
  std::function<void()> on_drained_;
  std::thread thread_;
};

}  // namespace mcring
