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
constexpr std::size_t control_descriptors = 96;

}  // namespace

Service::Service(asio::io_context& io, const Config& config, ConfigSource source)
    : io_(io),
      signals_(io, SIGHUP, SIGINT, SIGTERM),
      open_file_limit_(raise_open_file_limit()),
      connections_per_backend_(config.process.connections_per_backend),
      reloader_(io, std::move(source), config.process, status_,
                [this] {
                  trust_file();
                  apply_limits();
                  board_->configure(status_.file);
                }),
      drain_limit_(io),
      heap_trimmer_(io) {
  status_.accept(config);
  trust_file();
  status_.process.threads = config.process.threads.value_or(default_thread_count());
  apply_limits();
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
  board_.emplace(commons, setup, status_.file, BoardThread::Listeners{grant, report});
}

void Service::trust_file() {
  const PoolConfig& pool = status_.file.pool;
  trust_.add(addresses_of(pool.ring), pool.handoff.allow_neighbours, pool.handoff.allow);
}

void Service::run() {
  std::vector<Endpoint> own_endpoints;
  std::vector<std::string> addresses;
  for (const Listener& listener : listeners_) {
    std::ranges::copy(listener.endpoints(), std::back_inserter(own_endpoints));
    addresses.push_back(listener.address().to_string());
  }
  log::info(fmt::format("mcring {} is listening on {}: {} backends, {} threads", own_version,
                        fmt::join(addresses, ", "), status_.file.placement->node_count(), workers_.size()));
  for (Worker& worker : workers_) worker.start(board_->first_grant(), own_endpoints);
  board_->start(own_endpoints);
  await_signal();
  io_.run();
  board_->step_down();
  log::info("stopped");
}

// Clients must leave enough descriptors for the backends, the admin port and the file.
void Service::apply_limits() {
  const RecordPtr& board = status_.handoff.record;
  const std::size_t backends =
      std::max<std::size_t>(status_.file.placement->node_count(), board ? board->audience.size() : 0);
  const std::size_t per_worker = connections_per_backend_ * backends + loop_descriptors;
  const std::size_t for_board_and_sweep = 2 * backends + loop_descriptors;
  const std::size_t reserved =
      status_.process.threads * per_worker + for_board_and_sweep + control_descriptors;
  status_.process.max_connections =
      std::min(status_.limits.max_connections, open_file_limit_ - std::min(reserved, open_file_limit_ / 2));
  Memory::set_limit(status_.limits.max_memory);
}

void Service::distribute(Accepted client) {
  if (status_.process.open_connections >= status_.process.max_connections) {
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
    } else if (status_.serving) {
      drain();
    } else if (number == SIGINT) {
      io_.stop();  // A second Ctrl-C does not wait. Supervisors repeat SIGTERM without meaning that.
    }
    await_signal();
  });
}

void Service::drain() {
  log::info("stopping once the requests in flight are answered");
  status_.serving = false;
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
  drain_limit_.expires_after(status_.file.pool.timeout + drain_allowance);
  drain_limit_.async_wait([this](ErrorCode cancelled) {
    if (cancelled) return;
    log::warning(
        fmt::format("closing {} clients that are still busy", status_.process.open_connections.load()));
    io_.stop();
  });
}

}  // namespace mcring
