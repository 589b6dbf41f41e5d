#include "proxy/worker.h"

#include <pthread.h>

#include <boost/asio/dispatch.hpp>
#include <boost/asio/post.hpp>
#include <utility>

namespace mcring {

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

// A plan that is cut short leaves its lock in the way of other proxies.
void Worker::report_if_drained() {
  if (draining() && sessions_.empty() && pool_.router().idle()) std::exchange(on_drained_, nullptr)();
}

}  // namespace mcring
