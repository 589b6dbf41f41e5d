// One thread with its own loop, clients and backend connections. Workers share nothing on the request path.
// Any thread may call the public methods; they post to the worker's.
#pragma once

#include <boost/intrusive/list.hpp>
#include <cstddef>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "net/listener.h"
#include "proxy/client_session.h"
#include "proxy/loop.h"
#include "proxy/pool.h"
#include "proxy/process_stats.h"

namespace mcring {

class Worker final : private SessionHost, private PoolHost {
 public:
  // `on_oldest` is told, on the worker's thread, the serial number of the oldest topology in use.
  Worker(const Commons& commons, std::size_t connections_per_backend,
         std::function<void(std::uint64_t)> on_oldest)
      : stats_(commons.stats),
        on_oldest_(std::move(on_oldest)),
        loop_(commons.trust),
        pool_(loop_, *this, commons, connections_per_backend),
        relieving_(loop_.flushes, loop_.deadlines, [this] { return relieve_memory(); }) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  [[nodiscard]] asio::io_context& io() { return loop_.io; }

  void start(Grant grant, std::vector<Endpoint> own_endpoints);
  void accept(Grant grant);
  void adopt(Accepted client);

  // Closes each client once it has its answers. Calls `done`, on the worker's thread, when none is left.
  void drain(std::function<void()> done);

  // Ends the thread and waits for it.
  void stop();

 private:
  [[nodiscard]] bool draining() const override { return static_cast<bool>(on_drained_); }
  void on_closed(ClientSession& session) override;
  void wake_clients() override;
  void on_oldest_topology(std::uint64_t serial) override { on_oldest_(serial); }
  void on_plans_finished() override { report_if_drained(); }
  void report_if_drained();
  [[nodiscard]] TimePoint relieve_memory();
  void close_stalled_clients();

  ProcessStats& stats_;
  std::function<void(std::uint64_t)> on_oldest_;
  Loop loop_;
  Pool pool_;
  TrafficSum::Part counted_{stats_.traffic, pool_.router().traffic()};
  Runner relieving_;
  boost::intrusive::list<ClientSession> sessions_;
  std::size_t adopted_ = 0;
  std::function<void()> on_drained_;
  std::thread thread_;
};

}  // namespace mcring
