#include "control/service.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/asio/post.hpp>
#include <csignal>
#include <utility>

#include "base/log.h"
#include "base/version.h"
#include "control/machine.h"

namespace mcring {
namespace {

// Beyond the request timeout, for clients that are slow to send or to read.
constexpr auto drain_allowance = std::chrono::seconds(4);

constexpr std::size_t loop_descriptors = 4;
constexpr std::size_t control_descriptors = 96;

}  // namespace

Service::Service(asio::io_context& io, const Config& config, ConfigSource source)
    : io_(io),
      signals_(io, SIGHUP, SIGINT, SIGTERM),
      open_file_limit_(raise_open_file_limit()),
      connections_per_backend_(config.process.connections_per_backend),
      reloader_(io, std::move(source), config, [this](const Config& file) { take_file(file); }),
      stop_timer_(io),
      heap_trimmer_(io) {
  status_.process.threads = config.process.threads.value_or(default_thread_count());
  status_.process.listen = config.pools.front().listen.front();
  while (pools_.size() < config.pools.size())
    status_.pools.push_back(&pools_.emplace_back(io, status_.process, [this] { apply_limits(); }).status());
  take_file(config);
  while (!std::ranges::all_of(status_.pools,
                              [](const PoolStatus* pool) { return pool->membership.has_published(); }))
    io.run_one();

  while (workers_.size() < status_.process.threads) add_worker(config);
  next_worker_ = workers_.begin();
  for (std::size_t pool = 0; pool < pools_.size(); ++pool) {
    for (const Address& address : config.pools[pool].listen)
      listeners_.emplace_back(workers_.front().io(), address,
                              [this, pool](Accepted client) { distribute(pool, client); });
    std::vector<Sketch*> sketches;
    for (Worker& worker : workers_) sketches.push_back(&worker.sketch(pool));
    pools_[pool].prepare_board(std::move(sketches), [this, pool](const Grant& grant) {
      for (Worker& worker : workers_) worker.accept(pool, grant);
    });
  }
}

Service::~Service() {
  for (Worker& worker : workers_) worker.stop();
  for (PoolControl& pool : pools_) pool.board().halt();
}

void Service::take_file(const Config& config) {
  log::set_style(config.log);
  limits_ = config.limits;
  status_.show_keys = config.show_keys;
  for (std::size_t pool = 0; pool < pools_.size(); ++pool)
    pools_[pool].follow(config.pools[pool], config.dns);
  apply_limits();
}

void Service::add_worker(const Config& config) {
  std::vector<Worker::Share> shares;
  shares.reserve(pools_.size());
  for (PoolControl& pool : pools_) {
    shares.push_back({pool.commons(), config.pools[shares.size()].prefixes,
                      [&pool, worker = workers_.size()](std::uint64_t serial) {
                        pool.board().on_oldest_topology(worker, serial);
                      }});
  }
  workers_.emplace_back(status_.process, shares, connections_per_backend_);
}

void Service::run() {
  std::vector<Endpoint> own_endpoints;
  std::vector<std::string> addresses;
  for (const Listener& listener : listeners_) {
    std::ranges::copy(listener.endpoints(), std::back_inserter(own_endpoints));
    addresses.push_back(listener.address().to_string());
  }
  std::vector<Grant> grants;
  std::size_t backends = 0;
  for (PoolControl& pool : pools_) {
    grants.push_back(pool.board().first_grant());
    backends += pool.backend_count();
  }
  log::info(fmt::format("mcring {} is listening on {}; backends: {}, threads: {}", own_version,
                        fmt::join(addresses, ", "), backends, workers_.size()));
  for (Worker& worker : workers_) worker.start(grants, own_endpoints);
  for (PoolControl& pool : pools_) pool.board().start(own_endpoints);
  await_signal();
  io_.run();
  for (PoolControl& pool : pools_) pool.board().step_down();
  for (PoolControl& pool : pools_) pool.board().join();
  log::info("stopped");
}

// Clients must leave enough descriptors for the backends, the admin port, the file and DNS.
void Service::apply_limits() {
  const std::size_t threads = status_.process.threads;
  const std::size_t per_backend =
      threads * connections_per_backend_ + 2;  // Also for the board and the sweep.
  std::size_t reserved = control_descriptors + threads * loop_descriptors;
  for (const PoolControl& pool : pools_)
    reserved += per_backend * pool.backend_count() + loop_descriptors + Membership::max_queries;
  status_.process.max_connections =
      std::min(limits_.max_connections, open_file_limit_ - std::min(reserved, open_file_limit_ / 2));
  Memory::set_limit(limits_.max_memory);
}

void Service::distribute(std::size_t pool, Accepted client) {
  if (status_.process.open_connections >= status_.process.max_connections) {
    ++status_.process.refused_connections;
    client.turn_away("ERROR Too many open connections\r\n");
    return log::warning(
        fmt::format("turned a client away at {} connections; raise max_connections or the open-file limit",
                    status_.process.max_connections.load()));
  }
  next_worker_->adopt(pool, client);
  if (++next_worker_ == workers_.end()) next_worker_ = workers_.begin();
}

void Service::await_signal() {
  signals_.async_wait([this](ErrorCode cancelled, int number) {
    if (cancelled) return;
    if (number == SIGHUP) {
      reloader_.reload_now();
    } else if (number == SIGTERM) {
      if (status_.serving) begin_drain_period();  // Supervisors repeat it without meaning more.
    } else if (accepting_) {
      stop_serving();
    } else {
      io_.stop();  // A second Ctrl-C does not wait.
    }
    await_signal();
  });
}

// The application beside a sidecar gets its SIGTERM at the same moment, and still has work to finish.
void Service::begin_drain_period() {
  if (limits_.drain_period == Duration::zero()) return stop_serving();
  log::info(fmt::format("serving for {} s more, the drain period",
                        std::chrono::duration<double>(limits_.drain_period).count()));
  status_.serving = false;
  stop_timer_.expires_after(limits_.drain_period);
  stop_timer_.async_wait([this](ErrorCode cancelled) {
    if (!cancelled && accepting_) stop_serving();
  });
}

void Service::stop_serving() {
  log::info("stopping once the requests in flight are answered");
  status_.serving = accepting_ = false;
  asio::post(workers_.front().io(), [this] {
    for (Listener& listener : listeners_) listener.stop();
    for (Worker& worker : workers_) {
      worker.drain([this] {
        asio::post(io_, [this] {
          if (++drained_workers_ == workers_.size()) io_.stop();
        });
      });
    }
  });
  const auto timeout_of = [](const PoolStatus* pool) { return pool->wish.pool.timeout; };
  stop_timer_.expires_after(timeout_of(std::ranges::max(status_.pools, {}, timeout_of)) + drain_allowance);
  stop_timer_.async_wait([this](ErrorCode cancelled) {
    if (cancelled) return;
    log::warning(
        fmt::format("closing {} clients that are still busy", status_.process.open_connections.load()));
    io_.stop();
  });
}

}  // namespace mcring
