#include "control/board_thread.h"

#include <pthread.h>

#include <algorithm>
#include <boost/asio/post.hpp>
#include <utility>

#include "base/log.h"
#include "control/dump_connection.h"

namespace mcring {

BoardThread::BoardThread(const Commons& commons, const HealthTable& link_health, Coordinator::Setup setup,
                         Wish wish, Listeners listeners)
    : listeners_(std::move(listeners)),
      link_health_(link_health),
      access_(commons.access),
      log_prefix_(heading_of(wish.pool)),
      coordinating_(loop_.flushes, loop_.deadlines, [this] { return run_coordinator(); }),
      pool_(loop_, *this, commons, 1, [](std::uint64_t /*serial*/) {}),
      coordinator_(*this, std::move(setup), std::move(wish)) {}

BoardThread::~BoardThread() {
  halt();
  for (const auto& [address, link] : links_) link->disconnect();
}

void BoardThread::start(std::vector<Endpoint> own_endpoints) {
  loop_.own_endpoints = std::move(own_endpoints);
  thread_ = std::thread([this] {
    pthread_setname_np(pthread_self(), "mcring-board");
    log::set_thread_prefix(log_prefix_);
    wake();
    loop_.run();
  });
}

void BoardThread::configure(Wish wish) {
  asio::post(loop_.io, [this, wish = std::move(wish)] { coordinator_.configure(wish); });
}

void BoardThread::on_oldest_topology(std::size_t worker, std::uint64_t serial) {
  asio::post(loop_.io, [this, worker, serial] { coordinator_.on_oldest_topology(worker, serial); });
}

void BoardThread::take_census(Census::Done done) {
  asio::post(loop_.io, [this, done = std::move(done)]() mutable {
    census_.request(std::move(done));
    wake();
  });
}

void BoardThread::halt() {
  loop_.io.stop();
  join();
}

void BoardThread::join() {
  if (thread_.joinable()) thread_.join();
}

void BoardThread::step_down() {
  asio::post(loop_.io, [this] {
    stop_by_ = Clock::now() + timing::poll / 2;
    coordinator_.stop();
  });
}

TimePoint BoardThread::run_coordinator() {
  const TimePoint now = Clock::now();
  const TimePoint next = coordinator_.run(now, std::chrono::system_clock::now());
  if (coordinator_.has_stopped() || now >= stop_by_) loop_.io.stop();
  census_courier_.collect(now);
  return std::min({next, stop_by_, census_.run(now, [this] { return coordinator_.backends(); })});
}

Link& BoardThread::link(const Address& backend) {
  boost::intrusive_ptr<BackendConnection>& link = links_[backend];
  if (!link) {
    // No client sees these tokens.
    link = new BackendConnection(loop_, access_, backend, 0, link_health_.of(backend));
  }
  link->serve({}, timing::licence);
  link->probe_now();  // Polls are the probes, and a back-off would make an outage look longer.
  return *link;
}

Health::Report BoardThread::health(const Address& backend) {
  const auto link = links_.find(backend);
  return link == links_.end() ? Health::Report{} : link->second->health().report();
}

void BoardThread::keep_links(const Addresses& backends) {
  std::erase_if(links_, [&](const auto& entry) {
    if (backends.contains(entry.first)) return false;
    entry.second->retire();
    return entry.second->finished();
  });
}

void BoardThread::start_dump(const Address& backend, std::shared_ptr<Dump> dump) {
  DumpConnection::start(loop_, access_, backend, std::move(dump), [this] { wake(); });
}

void BoardThread::report(const HandoffReport& report) {
  log_.add(report);
  listeners_.report(report);
}

}  // namespace mcring
