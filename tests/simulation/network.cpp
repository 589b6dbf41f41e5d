#include "network.h"

#include <fmt/format.h>

#include "../unit/support/buffers.h"

namespace mcring::sim {

Server& Network::at(const Address& address) {
  return *std::ranges::find(servers, address, &Server::address);
}

bool Network::connects(const Thread& thread, const Server& server) const {
  return server.running && !server.cut_off &&
         (&server != blind_spot || !thread.name.starts_with(blind_proxy + "."));
}

Connection::Connection(Network& network, const Thread& thread, const Address& address, std::uint64_t salt)
    : network_(network),
      thread_(thread),
      server_(network.at(address)),
      pipeline_(salt),
      alarm_(thread, [this] { return run(); }) {}

Admission Connection::enqueue(Exchange& exchange, Payload payload, TimePoint deadline) {
  if (is_down()) return Admission::refused;
  batch_began_ = std::min(batch_began_, network_.world.now());
  // A thread can be paused between its last look at the clock and its write.
  alarm_.set(network_.world.now() + 10us);
  return pipeline_.enqueue(exchange, payload, deadline);
}

TimePoint Connection::run() {
  World& world = network_.world;
  if (pipeline_.has_batch()) transmit();
  if (world.now() >= pipeline_.deadline()) drop(Failure::backend_down);
  if (world.now() >= probe_at_) {
    const bool up = network_.connects(thread_, server_) && !server_.is_frozen();
    health_ = {Health::State::up};
    if (!up) note_down();
    probe_at_ = up ? never : world.now() + 25ms + world.up_to(1s);
  }
  return std::min(probe_at_, pipeline_.deadline());
}

void Connection::transmit() {
  World& world = network_.world;
  if (!network_.connects(thread_, server_)) return drop(Failure::backend_down);
  if (socket_ && socket_->incarnation != server_.incarnation && !pipeline_.awaits_replies()) socket_.reset();
  if (!socket_)
    socket_ = std::make_shared<Socket>(Socket{network_, server_, server_.incarnation, thread_.inbox(), this});
  const std::string bytes = test::drain(pipeline_.release());
  TimePoint& arrival = socket_->last_arrival = std::max(socket_->last_arrival, world.now() + world.delay());
  for (std::string_view rest = bytes; !rest.empty();) {
    Server::Command& command = socket_->commands.emplace_back(Server::take_command(rest));
    command.sender = thread_.name;
    command.decided = batch_began_;
    // Other connections' commands can come between these.
    arrival += world.up_to(world.usual_delay / 8);
    world.at(arrival, [socket = socket_] { serve(socket); });
  }
  batch_began_ = never;
}

void Connection::serve(const std::shared_ptr<Socket>& socket) {
  World& world = socket->network.world;
  Server& server = socket->server;
  if (server.is_frozen())
    return world.at(server.frozen_until + world.up_to(1ms), [socket] { serve(socket); });
  const Server::Command command = std::move(socket->commands.front());
  socket->commands.pop_front();
  std::string reply;
  if (socket->incarnation == server.incarnation) {
    socket->network.before_command(server, command);
    reply = server.execute(command);
    world.trace([&] {
      return fmt::format("  {} > {}: {} {} => {}", command.sender, server.name, fmt::join(command.words, " "),
                         command.data.substr(0, 20), reply.substr(0, 60));
    });
  }
  socket->last_reply = std::max(socket->last_reply, world.now() + world.delay() + server.distance);
  socket->inbox.post(socket->last_reply, [socket, reply = std::move(reply)] {
    if (socket->near_end->socket_ == socket) socket->near_end->receive(reply);
  });
}

// No bytes mean a reset.
void Connection::receive(const std::string& bytes) {
  if (bytes.empty()) return drop(Failure::connection_lost);
  test::feed(input_, bytes);
  if (!pipeline_.receive(input_, network_.world.now())) network_.world.fail("a reply did not fit: " + bytes);
}

void Connection::drop(Failure failure) {
  socket_.reset();
  input_ = {};
  batch_began_ = never;
  if (failure == Failure::backend_down) {
    note_down();
    probe_at_ = network_.world.now() + 25ms;
  }
  pipeline_.fail_all(failure);
}

void Connection::note_down() {
  health_ = {Health::State::down, "no answer",
             server_.running ? Health::Cause::other : Health::Cause::refusal};
}

}  // namespace mcring::sim
