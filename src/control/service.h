// A running proxy: starts its threads and listeners, and handles reloads and signals on the control thread.
#pragma once

#include <boost/asio/basic_signal_set.hpp>
#include <cstddef>
#include <deque>
#include <list>

#include "config/config.h"
#include "control/heap_trimmer.h"
#include "control/pool_control.h"
#include "control/reloader.h"
#include "control/status.h"
#include "net/asio.h"
#include "net/listener.h"
#include "proxy/worker.h"

namespace mcring {

class Service {
 public:
  // Binds the listen addresses, or throws. `io` is the control thread's.
  Service(asio::io_context& io, const Config& config, ConfigSource source);
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  ~Service();

  [[nodiscard]] const Status& status() const { return status_; }

  // The index is that in the status.
  [[nodiscard]] PoolControl& pool(std::size_t index) { return pools_[index]; }

  // Serves until a signal says to stop and the clients have their answers.
  void run();

 private:
  void take_file(const Config& config);
  void add_worker(const Config& config);
  void apply_limits();
  void distribute(std::size_t pool, Accepted client);
  void await_signal();
  void begin_drain_period();
  void stop_serving();

  asio::io_context& io_;
  asio::basic_signal_set<Executor> signals_;
  std::size_t open_file_limit_;
  std::size_t connections_per_backend_;
  LimitsConfig limits_;
  Reloader reloader_;
  Status status_{reloader_.status()};
  std::deque<PoolControl> pools_;
  std::list<Worker> workers_;
  std::list<Listener> listeners_;  // On the first worker's thread, so that one worker means no thread hop.
  std::list<Worker>::iterator next_worker_;

  Timer stop_timer_;
  HeapTrimmer heap_trimmer_;
  bool accepting_ = true;
  std::size_t drained_workers_ = 0;
};

}  // namespace mcring
