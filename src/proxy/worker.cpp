#include "proxy/worker.h"

#include <pthread.h>

#include <fmt/format.h>
#include <boost/asio/dispatch.hpp>
#include <boost/asio/post.hpp>
#include <map>
#include <utility>

#include "base/log.h"

namespace mcring {
namespace {

constexpr auto relief_interval = std::chrono::milliseconds(500);
constexpr unsigned fatal_stalls = 4;

}  // namespace

Worker::~Worker() {
  stop();
  on_drained_ = nullptr;
  while (!sessions_.empty()) sessions_.front().hang_up();
}

void Worker::start(Grant grant, std::vector<Endpoint> own_endpoints) {
  loop_.own_endpoints = std::move(own_endpoints);
  thread_ = std::thread([this, grant = std::move(grant)] {
    pthread_setname_np(pthread_self(), "mcring-worker");
    pool_.router().accept(grant);
    relieving_.wake();
    loop_.run();
  });
}

void Worker::accept(Grant grant) {
  asio::post(loop_.io, [this, grant = std::move(grant)] { pool_.router().accept(grant); });
}

void Worker::adopt(Accepted client) {
  ++stats_.open_connections;
  ++stats_.total_connections;
  asio::dispatch(loop_.io, [this, client] {
    const auto lane = static_cast<unsigned>(adopted_++ % pool_.lanes());
    const boost::intrusive_ptr session(new ClientSession(loop_, *this, pool_.router(), lane));
    sessions_.push_back(*session);
    session->start(client.adopt(loop_.io));
  });
}

void Worker::drain(std::function<void()> done) {
  asio::post(loop_.io, [this, done = std::move(done)] {
    on_drained_ = done;
    wake_clients();
    report_if_drained();
  });
}

void Worker::stop() {
  loop_.io.stop();
  if (thread_.joinable()) thread_.join();
}

void Worker::on_closed(ClientSession& session) {
  sessions_.erase(sessions_.iterator_to(session));
  --stats_.open_connections;
  report_if_drained();
}

void Worker::wake_clients() {
  for (ClientSession& session : sessions_) session.wake();
}

TimePoint Worker::relieve_memory() {
  Recycler::local().limit_idle_bytes(Memory::limit() / 4 / stats_.threads);
  const TimePoint now = Clock::now();
  // Those who wait and those who hold the memory can be on different workers.
  if (std::exchange(loop_.memory_wanted, false)) stats_.memory_wanted_at = now;
  if (Memory::is_tight() || now < stats_.memory_wanted_at.load() + relief_interval * 3 / 2) {
    close_stalled_clients();
    Recycler::local().purge();
  }
  return now + relief_interval;
}

// Back-pressure cannot free what a client holds by sending half a request, or by not reading.
void Worker::close_stalled_clients() {
  std::multimap<std::size_t, ClientSession*, std::greater<>> stalled;
  for (ClientSession& session : sessions_) {
    if (session.count_stall() > fatal_stalls) stalled.emplace(session.memory_held(), &session);
  }
  std::size_t closed = 0;
  for (const auto& [held, session] : stalled) {
    Recycler::local().purge();
    if (Memory::used() <= Memory::limit() / 4) break;
    session->hang_up();
    ++closed;
  }
  if (closed > 0) {
    log::warning(
        fmt::format("memory is short: closed {} clients that left replies unread or requests unfinished; "
                    "raise max_memory if they are sound",
                    closed));
  }
}

// A plan that is cut short leaves its lock in the way of other proxies.
void Worker::report_if_drained() {
  if (draining() && sessions_.empty() && pool_.router().idle()) std::exchange(on_drained_, nullptr)();
}

}  // namespace mcring
