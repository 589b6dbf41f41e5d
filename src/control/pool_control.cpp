#include "control/pool_control.h"

#include <fmt/core.h>

#include <boost/asio/ip/host_name.hpp>
#include <boost/asio/post.hpp>
#include <random>
#include <utility>

namespace mcring {
namespace {

// A proxy that starts in mid-change has only the board to tell it what a departing backend is called.
std::map<Address, std::string> host_names_on(const Board& board) {
  std::map<Address, std::string> names;
  for (const RingConfig* const ring : {&board.from, &board.newest_ring()}) {
    for (const BackendConfig& backend : ring->backends) {
      const Result<Address> named = parse_address(backend.name, backend.address.port);
      if (named && named->port == backend.address.port && named->kind == Address::Kind::host_name)
        names.emplace(backend.address, named->host);
    }
  }
  return names;
}

}  // namespace

PoolControl::PoolControl(asio::io_context& io, const ProcessStats& process, std::function<void()> on_change)
    : io_(io),
      process_(process),
      on_change_(std::move(on_change)),
      membership_(io, access_, std::bind_front(&PoolControl::take_pool, this)) {}

void PoolControl::follow(const PoolConfig& file, const DnsConfig& dns) {
  secrets_.follow(file);
  membership_.follow(file, dns);
}

void PoolControl::take_pool(const PoolConfig& pool, bool follows_dns) {
  auto placement = std::make_shared<const Placement>(pool.ring);
  status_.shares = placement->ring().shares();
  status_.wish = {status_.wish.generation + 1, pool, std::move(placement), follows_dns};
  on_change_();
  if (board_) board_->configure(status_.wish);
}

void PoolControl::prepare_board(std::vector<Sketch*> sketches, std::function<void(const Grant&)> grant) {
  std::random_device random;
  const Coordinator::Setup setup{
      .name = fmt::format("{} ({})", asio::ip::host_name(), process_.listen.to_string()),
      .seed = (std::uint64_t{random()} << 32U) | random(),
      .sketches = std::move(sketches),
      .moved_keys = status_.moved_keys};
  const auto report = [this](const HandoffReport& handoff) {
    asio::post(io_, [this, handoff] { take_report(handoff); });
  };
  const auto show_heat = [this](const Heat& heat) { asio::post(io_, [this, heat] { status_.heat = heat; }); };
  board_ = std::make_unique<BoardThread>(commons(), status_.polled_health, setup, status_.wish,
                                         BoardThread::Listeners{std::move(grant), report, show_heat});
}

void PoolControl::take_report(const HandoffReport& report) {
  if (report.record && report.record != status_.handoff.record && status_.wish.pool.security.backend_tls)
    access_.add_host_names({}, host_names_on(report.record->board));
  status_.handoff = report;
  on_change_();
}

void PoolControl::take_census(Census::Done done) {
  // It is moved on, so that what it holds ends on this thread.
  board_->take_census([this, done = std::move(done)](const Holdings& holdings) mutable {
    asio::post(io_, [done = std::exchange(done, nullptr), holdings] { done(holdings); });
  });
}

std::size_t PoolControl::backend_count() const {
  const RecordPtr& record = status_.handoff.record;
  return std::max(status_.wish.pool.ring.backends.size(), record ? record->audience.size() : 0);
}

}  // namespace mcring
