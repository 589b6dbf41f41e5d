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

class Worker final : private SessionHost {
 public:
  Worker(ProcessStats& stats, std::size_t connections_per_backend)
      : stats_(stats), pool_(loop_, stats, connections_per_backend) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  [[nodiscard]] asio::io_context& io() { return loop_.io; }

  void start(std::shared_ptr<const Topology> topology, std::vector<Endpoint> own_endpoints);
  void install(std::shared_ptr<const Topology> topology);
  void adopt(Accepted client);

  // Closes each client once it has its answers. Calls `done`, on the worker's thread, when none is left.
  void drain(std::function<void()> done);

  // Ends the thread and waits for it.
  void stop();

 private:
  [[nodiscard]] bool draining() const override { return static_cast<bool>(on_drained_); }
  void on_closed(ClientSession& session) override;
  void report_if_drained();

  ProcessStats& stats_;
  Loop loop_;
  Pool pool_;
  boost::intrusive::list<ClientSession> sessions_;
  std::size_t adopted_ = 0;
  std::function<void()> on_drained_;
  std::thread thread_;
};

}  // namespace mcring
