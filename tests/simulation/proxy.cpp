#include "proxy.h"

#include <fmt/core.h>

#include <utility>

#include "../unit/support/buffers.h"

namespace mcring::sim {

Worker::Worker(Network& network, const Thread& runs_on)
    : thread(runs_on),
      network_(network),
      alarm_(runs_on, [this] { return run(); }),
      router_(*this, static_cast<std::uint32_t>(network.world.below(1'000'000))) {}

Worker::~Worker() {
  clients_.clear();
  for (auto& [address, connection] : connections_) connection.close();
}

std::vector<Link*> Worker::connect(const Topology::Node& node, Duration /*timeout*/) {
  return {&connections_.try_emplace(node.address, network_, thread, node.address, node.salt).first->second};
}

void Worker::keep_only(const std::vector<const Topology*>& in_use) {
  if (!in_use.empty()) on_oldest(in_use.front()->settings().serial);
}

void Worker::wake_clients() {
  for (Client& client : clients_) client.wake();
}

TimePoint Worker::run() {
  const TimePoint next = router_.run(thread.world.now(), thread.world.wall());
  if (router_.idle()) on_idle();
  return next;
}

Proxy::Proxy(Network& network, Workload& workload, const std::string& called, Wish wish)
    : name(called),
      network_(network),
      board_thread_(threads_.emplace_back(network.world, called + ".board")),
      alarm_(board_thread_, [this] { return run(); }),
      sweeper_(network, board_thread_) {
  World& world = network.world;
  std::vector<Sketch*> sketches;
  for (const std::size_t count = 1 + world.below(2); sketches.size() < count;) {
    const Thread& thread = threads_.emplace_back(world, fmt::format("{}.{}", name, sketches.size()));
    sketches.push_back(&workers_.emplace_back(network, thread).router().sketch());
  }
  const Coordinator::Setup setup{
      .name = name,
      .seed = world.below(1'000'000'000),
      .sketches = sketches,
      .moved_keys = std::make_shared<std::atomic<std::uint64_t>>(),
      .grace = world.sabotage == Sabotage::no_grace ? 0s : timing::grace,
      .dump_capacity = world.one_in(3) ? 30 : Dump::default_capacity,
      // Simulated clients are slow, and keys that they write are the ones worth spreading here.
      .worth = {0, 0, 0}};
  coordinator_.emplace(static_cast<Surroundings&>(*this), setup, std::move(wish));
  sweeper_.on_idle = [this] { wake(); };
  for (std::size_t index = 0; index < workers_.size(); ++index) {
    Worker& worker = workers_[index];
    worker.on_oldest = [this, index](std::uint64_t serial) {
      board_thread_.post([this, index, serial] { coordinator_->on_oldest_topology(index, serial); });
    };
    worker.router().accept(coordinator_->first_grant());
    for (int count = 0; count < 2; ++count)
      worker.clients().emplace_back(worker.thread, worker.router(), workload);
  }
  wake();
}

Proxy::~Proxy() {
  coordinator_.reset();
}

void Proxy::reload(Wish wish) {
  wish.generation = ++generation_;
  board_thread_.post([this, wish] { coordinator_->configure(wish); });
}

void Proxy::pause(Duration time, bool every_thread) {
  const Thread& chosen = network_.world.pick(threads_);
  for (Thread& thread : threads_) {
    if (!every_thread && &thread != &chosen) continue;
    network_.world.trace([&] { return fmt::format("* {} pauses for {} ms", thread.name, time / 1ms); });
    thread.pause(time);
  }
}

void Proxy::drain() {
  draining_ = true;
  for (Worker& worker : workers_) {
    for (Client& client : worker.clients()) client.leave();
  }
}

bool Proxy::is_drained() {
  return draining_ && std::ranges::all_of(workers_, [](Worker& worker) {
           return worker.router().idle() && std::ranges::all_of(worker.clients(), &Client::idle);
         });
}

const Board* Proxy::licensed_board() const {
  return licensed_ && network_.world.now() < licensed_until_ ? &licensed_->board : nullptr;
}

TimePoint Proxy::run() {
  const World& world = network_.world;
  if (is_drained() && !std::exchange(stopping_, true)) coordinator_->stop();
  const TimePoint next = coordinator_->run(world.now(), world.wall());
  if (std::exchange(renewed_, false)) {
    licensed_ = coordinator_->granted();
    on_licence(*this);
  }
  return next;
}

Link& Proxy::link(const Address& backend) {
  return links_.try_emplace(backend, network_, board_thread_, backend, 0).first->second;
}

void Proxy::start_dump(const Address& backend, std::shared_ptr<Dump> dump) {
  World& world = network_.world;
  const bool skipped =
      world.sabotage == Sabotage::no_clean && report_.state() != "drain" && report_.state() != "switch";
  board_thread_.inbox().post(world.now() + world.delay(),
                             [this, &world, backend, skipped, dump = std::move(dump)] {
                               Server& server = network_.at(backend);
                               if (!server.running) dump->end(Dump::Outcome::gone, "refused");
                               if (server.is_frozen() || !network_.connects(board_thread_, server))
                                 dump->end(Dump::Outcome::unreachable, "no reply in time");
                               std::string lines = skipped ? "END\r\n" : server.dump();
                               if (world.one_in(10)) lines = "BUSY currently processing crawler request\r\n";
                               board_thread_.inbox().post(world.now() + world.delay(), [this, dump, lines] {
                                 InputBuffer input;
                                 test::feed(input, lines);
                                 dump->receive(input);
                                 wake();
                               });
                             });
}

void Proxy::grant(const Grant& grant) {
  licensed_until_ = grant.until;
  renewed_ = true;
  for (Worker& worker : workers_) worker.thread.post([&worker, grant] { worker.router().accept(grant); });
}

void Proxy::report(const HandoffReport& report) {
  report_ = report;
  network_.world.trace([&] {
    std::string marks;
    for (const auto& [address, mark] : report.record ? report.record->board.marks : Marks{}) {
      marks += fmt::format(" {}={}{}", network_.at(address).name, name_of(mark.state),
                           mark.is_void ? "/void" : "");
    }
    for (const HotCopy& copy : report.record ? report.record->board.spread : Spread{})
      marks += fmt::format(" {}={}", copy.id, copy_state_names[std::to_underlying(copy.state)]);
    return fmt::format("{} REPORTS {} {}{}{}{} driver={} held_by={} {}", name, report.state(),
                       report.record ? report.record->board.version : 0, marks,
                       report.licensed ? " licensed" : "", report.driving ? " driving" : "", report.driver,
                       report.progress.held_by, report.progress.problem);
  });
}

}  // namespace mcring::sim
