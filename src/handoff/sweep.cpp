#include "handoff/sweep.h"

#include <algorithm>

#include "board/gains.h"

namespace mcring {
namespace {

constexpr std::size_t max_moves = 256;
constexpr std::size_t max_moving_bytes = 4 * mib;
constexpr Duration longest_burst = std::chrono::milliseconds(20);  // Timers are coarser than the rate.
constexpr Duration patience = std::chrono::seconds(3);

}  // namespace

Sweep::Sweep(Surroundings& surroundings, const Task& task, TimePoint now)
    : Scan(surroundings, task, losing_backends(task.record->board.from, task.record->board.newest_ring()),
           &Route::from),
      progressed_at_(now) {}

Sweep::~Sweep() {
  for (Exchange* const move : moves_) move->requester = nullptr;
  surroundings().router().accept({});
}

TimePoint Sweep::run(TimePoint now, const PoolConfig& file) {
  if (finished()) return never;
  const TimePoint next = Scan::run(now, file);
  const Progress made = progress();
  if (made.keys_swept != last_progress_.keys_swept || made.backends_left != last_progress_.backends_left) {
    last_progress_ = made;
    progressed_at_ = now;
    failing_ = false;
  }
  // A new owner that has died must not hold up the change that takes it out again.
  const bool in_the_way =
      failing_ && now >= progressed_at_ + patience && task().record->board.to != file.ring;
  has_lingered_ = in_the_way || now >= progressed_at_ + file.handoff.linger;
  return finished() ? never : std::min(next, progressed_at_ + file.handoff.linger);
}

TimePoint Sweep::work(Dump& dump, TimePoint now, const HandoffConfig& config) {
  Router& router = surroundings().router();
  View* const view = router.view();
  if (view == nullptr || !view->is_licensed(now)) return never;
  const Duration interval = Duration(std::chrono::seconds(1)) / config.sweep_rate;
  next_move_ = std::max(next_move_, now - longest_burst);
  while (dump.has_items() && moves_.size() < max_moves && moving_bytes_ < max_moving_bytes) {
    if (now < next_move_) return next_move_ + longest_burst / 4;
    next_move_ += interval;
    const Dump::Item item = dump.take_item();
    Exchange& move = Exchange::create({.traits = {.command = Command::move}, .key = item.key}, this);
    move.size = item.size;
    moving_bytes_ += item.size;
    moves_.insert(&move);
    if (router.send_detour(*view, view->topology->route(item.key), {&move, {}, never}) == Admission::refused)
      on_failure(move, Failure::backend_down);
  }
  return never;
}

void Sweep::do_without(Dump::Outcome outcome, const std::string& reason, TimePoint now,
                       const HandoffConfig& /*config*/) {
  if (outcome == Dump::Outcome::denied) {
    must_linger_ = true;
    return give_up_backend("refuses dumps, so only its keys in use move, until handoff.linger has passed");
  }
  TimePoint& since = backend().unreachable_since;
  since = std::min(since, now);
  if (outcome == Dump::Outcome::gone || now >= since + patience) {
    return give_up_backend("cannot be swept, and its keys will miss: " + reason);
  }
  put_off_backend("cannot be swept yet: " + reason, now);
}

void Sweep::on_reply(Exchange& exchange, ReplyKind /*kind*/, const Payload& /*reply*/, TimePoint /*now*/) {
  end_move(exchange);
}

void Sweep::on_failure(Exchange& exchange, Failure /*failure*/) {
  failing_ = true;
  note_failure();
  end_move(exchange);
}

void Sweep::end_move(Exchange& exchange) {
  moving_bytes_ -= exchange.size;
  moves_.erase(&exchange);
  exchange.destroy();
  surroundings().wake();
}

}  // namespace mcring
