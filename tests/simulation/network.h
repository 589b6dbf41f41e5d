// The servers, and the connections to them. A connection holds mcring's own BackendPipeline.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>

#include "proxy/backend_pipeline.h"
#include "routing/health.h"
#include "server.h"

namespace mcring::sim {

struct Network {
  [[nodiscard]] Server& at(const Address& address);

  [[nodiscard]] bool connects(const Thread& thread, const Server& server) const;

  World& world;
  std::deque<Server> servers;
  std::function<void(Server&, const Server::Command&)> before_command;
  std::string blind_proxy;  // It alone cannot reach the next.
  const Server* blind_spot = nullptr;
};

class Connection final : public Link {
 public:
  Connection(Network& network, const Thread& thread, const Address& address, std::uint64_t salt);

  [[nodiscard]] Admission enqueue(Exchange& exchange, Payload payload, TimePoint deadline) override;
  [[nodiscard]] bool is_down() const override { return health_.state == Health::State::down; }
  [[nodiscard]] const Health::Report& health() const { return health_; }

  void close() { pipeline_.fail_all(Failure::backend_down); }

 private:
  // What outlives the near end: commands on their way still run.
  struct Socket {
    Network& network;
    Server& server;
    unsigned incarnation;
    Thread::Inbox inbox;
    Connection* near_end;
    std::deque<Server::Command> commands;
    TimePoint last_arrival = long_ago;
    TimePoint last_reply = long_ago;
  };

  [[nodiscard]] TimePoint run();
  void transmit();
  static void serve(const std::shared_ptr<Socket>& socket);
  void receive(const std::string& bytes);
  void drop(Failure failure);
  void note_down();

  Network& network_;
  const Thread& thread_;
  Server& server_;
  BackendPipeline pipeline_;
  InputBuffer input_;
  std::shared_ptr<Socket> socket_;
  Health::Report health_;
  TimePoint batch_began_ = never;
  TimePoint probe_at_ = never;
  Alarm alarm_;
};

}  // namespace mcring::sim
