#include "control/service.h"

#include <fmt/format.h>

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

}  // namespace

Service::Service(asio::io_context& io, const Config& config, ConfigSource source)
    : io_(io),
      signals_(io, SIGHUP, SIGINT, SIGTERM),
      reloader_(io, std::move(source), config.process, status_,
                [this] {
                  for (Worker& worker : workers_) worker.install(status_.topology);
                }),
      drain_limit_(io) {
  status_.set_topology(std::make_shared<const Topology>(config.pool));
  status_.process.threads = config.process.threads.value_or(default_thread_count());
  status_.process.max_connections = raise_open_file_limit();
  status_.process.listen = config.process.listen.front();
  while (workers_.size() < status_.process.threads) {
    workers_.emplace_back(status_.process, config.process.connections_per_backend);
  }
  next_worker_ = workers_.begin();
  for (const Address& address : config.process.listen) {
    listeners_.emplace_back(workers_.front().io(), address, [this](Accepted client) { distribute(client); });
  }
}

Service::~Service() {
  for (Worker& worker : workers_) worker.stop();
}

void Service::run() {
  std::vector<Endpoint> own_endpoints;
  std::vector<std::string> addresses;
  for (const Listener& listener : listeners_) {
    std::ranges::copy(listener.endpoints(), std::back_inserter(own_endpoints));
    addresses.push_back(listener.address().to_string());
  }
  log::info(fmt::format("mcring {} is listening on {}: {} backends, {} threads", version,
                        fmt::join(addresses, ", "), status_.topology->node_count(), workers_.size()));
  for (Worker& worker : workers_) worker.start(status_.topology, own_endpoints);
  await_signal();
  io_.run();
  log::info("stopped");
}

void Service::distribute(Accepted client) {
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
  drain_limit_.expires_after(status_.topology->config().timeout + drain_allowance);
  drain_limit_.async_wait([this](ErrorCode cancelled) {
    if (cancelled) return;
    log::warning(
        fmt::format("closing {} clients that are still busy", status_.process.open_connections.load()));
    io_.stop();
  });
}

}  // namespace mcring
