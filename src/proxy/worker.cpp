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

void Worker::start(std::shared_ptr<const Topology> topology, std::vector<Endpoint> own_endpoints) {
  loop_.own_endpoints = std::move(own_endpoints);
  thread_ = std::thread([this, topology = std::move(topology)]() mutable {
    pthread_setname_np(pthread_self(), "mcring-worker");
    pool_.install(std::move(topology));
    loop_.run();
  });
}

void Worker::install(std::shared_ptr<const Topology> topology) {
  asio::post(loop_.io, [this, topology = std::move(topology)] { pool_.install(topology); });
}

void Worker::adopt(Accepted client) {
  ++stats_.open_connections;
  ++stats_.total_connections;
  asio::dispatch(loop_.io, [this, client] {
    const auto lane = static_cast<unsigned>(adopted_++ % pool_.lanes());
    const boost::intrusive_ptr session(new ClientSession(loop_, *this, pool_, lane));
    sessions_.push_back(*session);
    session->start(client.adopt(loop_.io));
  });
}

void Worker::drain(std::function<void()> done) {
  asio::post(loop_.io, [this, done = std::move(done)] {
    on_drained_ = done;
    for (ClientSession& session : sessions_) session.wake();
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

void Worker::report_if_drained() {
  if (draining() && sessions_.empty()) std::exchange(on_drained_, nullptr)();
}

}  // namespace mcring
