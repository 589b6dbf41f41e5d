#include "proxy/worker.h"

#include <pthread.h>

#include <fmt/format.h>
#include <algorithm>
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

Worker::Worker(ProcessStats& stats, const std::vector<Share>& shares, std::size_t connections_per_backend)
    : stats_(stats),
      lanes_(connections_per_backend),
      relieving_(loop_.flushes, loop_.deadlines, [this] { return relieve_memory(); }) {
  for (const Share& share : shares) {
    Router& router =
        pools_.emplace_back(loop_, static_cast<PoolHost&>(*this), share.commons, lanes_, share.on_oldest)
            .router();
    entrances_.push_back({{&router}});
    if (share.prefixes.empty()) continue;
    entrances_.front().prefixes.add(share.prefixes, entrances_.front().routers.size());
    entrances_.front().routers.push_back(&router);
  }
}

Worker::~Worker() {
  stop();
  on_drained_ = nullptr;
  while (!sessions_.empty()) sessions_.front().hang_up();
}

void Worker::start(std::vector<Grant> grants, std::vector<Endpoint> own_endpoints) {
  loop_.own_endpoints = std::move(own_endpoints);
  thread_ = std::thread([this, grants = std::move(grants)] {
    pthread_setname_np(pthread_self(), "mcring-worker");
    for (std::size_t pool = 0; pool < pools_.size(); ++pool) pools_[pool].router().accept(grants[pool]);
    relieving_.wake();
    loop_.run();
  });
}

void Worker::accept(std::size_t pool, Grant grant) {
  asio::post(loop_.io, [this, pool, grant = std::move(grant)] { pools_[pool].router().accept(grant); });
}

void Worker::adopt(std::size_t pool, Accepted client) {
  ++stats_.open_connections;
  ++stats_.total_connections;
  asio::dispatch(loop_.io, [this, pool, client] {
    const auto lane = static_cast<unsigned>(adopted_++ % lanes_);
    const std::shared_ptr<const Secrets> secrets = pools_[pool].access().secrets();
    const boost::intrusive_ptr session(new ClientSession(
        loop_, *this, entrances_[pool], lane, secrets->users.empty() ? nullptr : &pools_[pool].access()));
    sessions_.push_back(*session);
    const bool is_tls = secrets->for_clients && client.protocol.family() != AF_UNIX;
    session->start(client.adopt(loop_.io), is_tls ? std::make_unique<Tls>(secrets->for_clients) : nullptr);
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
  if (draining() && sessions_.empty() &&
      std::ranges::all_of(pools_, [](Pool& pool) { return pool.router().idle(); }))
    std::exchange(on_drained_, nullptr)();
}

}  // namespace mcring
