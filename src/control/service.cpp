#include "control/service.h"

#include <fmt/format.h>

#include <boost/asio/ip/host_name.hpp>
#include <boost/asio/post.hpp>
#include <csignal>
#include <random>
#include <utility>

#include "base/log.h"
#include "base/version.h"
#include "control/machine.h"

namespace mcring {
namespace {

// Beyond the request timeout, for clients that are slow to send or to read.
constexpr auto drain_allowance = std::chrono::seconds(4);

constexpr std::size_t loop_descriptors = 4;
constexpr std::size_t control_descriptors = 96 + Membership::max_queries;

}  // namespace

Service::Service(asio::io_context& io, const Config& config, ConfigSource source)
    : io_(io),
      signals_(io, SIGHUP, SIGINT, SIGTERM),
      open_file_limit_(raise_open_file_limit()),
      connections_per_backend_(config.process.connections_per_backend),
      reloader_(io, std::move(source), config.process, [this](const Config& file) { take_file(file); }),
      membership_(io, trust_, [this](const PoolConfig& pool) { take_pool(pool); }),
      stop_timer_(io),
      heap_trimmer_(io) {
  status_.process.threads = config.process.threads.value_or(default_thread_count());
  take_file(config);
  while (!membership_.has_published()) io.run_one();
  status_.process.listen = config.process.listen.front();
  const Commons commons{status_.process, status_.health, trust_};
  prepare_board(commons);
  for (std::size_t index = 0; index < status_.process.threads; ++index) {
    workers_.emplace_back(commons, connections_per_backend_,
                          [this, index](std::uint64_t serial) { board_->on_oldest_topology(index, serial); });
  }
  next_worker_ = workers_.begin();
  for (const Address& address : config.process.listen) {
    listeners_.emplace_back(workers_.front().io(), address, [this](Accepted client) { distribute(client); });
  }
}

Service::~Service() {
  for (Worker& worker : workers_) worker.stop();
  board_->halt();
}

void Service::prepare_board(const Commons& commons) {
  std::random_device random;
  const Coordinator::Setup setup{
      .name = fmt::format("{} ({})", asio::ip::host_name(), status_.process.listen.to_string()),
      .seed = (std::uint64_t{random()} << 32U) | random(),
      .workers = status_.process.threads,
      .moved_keys = status_.moved_keys};
  const auto grant = [this](const Grant& granted) {
    for (Worker& worker : workers_) worker.accept(granted);
  };
  const auto report = [this](const HandoffReport& handoff) {
    asio::post(io_, [this, handoff] {
      status_.handoff = handoff;
      apply_limits();
    });
  };
  board_.emplace(commons, status_.polled_health, setup, status_.wish, BoardThread::Listeners{grant, report});
}

void Service::take_file(const Config& config) {
  log::set_style(config.log);
  limits_ = config.limits;
  membership_.follow(config);
}

void Service::take_pool(const PoolConfig& pool) {
  status_.accept(pool);

  apply_limits();
  if (board_) board_->configure(status_.wish);
}

void Service::take_census(Census::Done done) {
  // It is moved on, so that what it holds ends on this thread.
  board_->take_census([this, done = std::move(done)](const Holdings& holdings) mutable {
    asio::post(io_, [done = std::exchange(done, nullptr), holdings] { done(holdings); });
  });
}

void Service::run() {
  std::vector<Endpoint> own_endpoints;
  std::vector<std::string> addresses;
  for (const Listener& listener : listeners_) {
    std::ranges::copy(listener.endpoints(), std::back_inserter(own_endpoints));
    addresses.push_back(listener.address().to_string());
  }
  log::info(fmt::format("mcring {} is listening on {}: {} backends, {} threads", own_version,
                        fmt::join(addresses, ", "), status_.wish.placement->node_count(), workers_.size()));
  for (Worker& worker : workers_) worker.start(board_->first_grant(), own_endpoints);
  board_->start(own_endpoints);
  await_signal();
  io_.run();
  board_->step_down();
  log::info("stopped");
}

// Clients must leave enough descriptors for the backends, the admin port, the file and DNS.
void Service::apply_limits() {
  const RecordPtr& board = status_.handoff.record;
  const std::size_t backends =
      std::max<std::size_t>(status_.wish.placement->node_count(), board ? board->audience.size() : 0);
  const std::size_t per_worker = connections_per_backend_ * backends + loop_descriptors;
  const std::size_t for_board_and_sweep = 2 * backends + loop_descriptors;
  const std::size_t reserved =
      status_.process.threads * per_worker + for_board_and_sweep + control_descriptors;
  status_.process.max_connections =
      std::min(limits_.max_connections, open_file_limit_ - std::min(reserved, open_file_limit_ / 2));
  Memory::set_limit(limits_.max_memory);
}

void Service::distribute(Accepted client) {
  if (status_.process.open_connections >= status_.process.max_connections) {
    ++status_.process.refused_connections;
    client.turn_away("ERROR Too many open connections\r\n");
    return log::warning(
        fmt::format("turned a client away at {} connections; raise max_connections or the open-file limit",
                    status_.process.max_connections.load()));
  }
  next_worker_->adopt(client);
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
  stop_timer_.expires_after(status_.wish.pool.timeout + drain_allowance);
  stop_timer_.async_wait([this](ErrorCode cancelled) {
    if (cancelled) return;
    log::warning(
        fmt::format("closing {} clients that are still busy", status_.process.open_connections.load()));
    io_.stop();
  });
}

}  // namespace mcring
