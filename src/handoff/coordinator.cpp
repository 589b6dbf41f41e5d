#include "handoff/coordinator.h"

#include <algorithm>
#include <utility>

#include "board/keys.h"
#include "handoff/clean.h"
#include "handoff/sweep.h"

namespace mcring {

Coordinator::Coordinator(Surroundings& surroundings, Setup setup, Wish wish)
    : surroundings_(surroundings),
      setup_(std::move(setup)),
      courier_(surroundings),
      balancer_(courier_, setup_.sketches, setup_.worth, setup_.seed),
      oldest_in_use_(setup_.sketches.size()) {
  take(std::move(wish));
  grant_ = {make_topology(nullptr), poller_ ? long_ago : never};
}

void Coordinator::configure(Wish wish) {
  take(std::move(wish));
  surroundings_.wake();
}

void Coordinator::take(Wish wish) {
  wish_ = std::move(wish);
  wish_is_new_ = true;
  placements_.push_back(wish_.placement);
  near_.follow(wish_.pool.near_cache, setup_.sketches.size(), serial_ + 1);
  if (!wish_.pool.handoff.enabled) return;
  if (!poller_) {
    poller_.emplace(courier_, setup_.name, setup_.seed + wish_.generation, setup_.grace);
    started_ = never;
  }
  poller_->want({wish_.pool.ring, wish_.pool.failover, wish_.follows_dns,
                 wish_.pool.name == default_pool ? "" : wish_.pool.name});
}

void Coordinator::on_oldest_topology(std::size_t worker, std::uint64_t serial) {
  oldest_in_use_[worker] = serial;
  near_.on_oldest_topology(std::ranges::min(oldest_in_use_));
  surroundings_.wake();
}

void Coordinator::stop() {
  stopped_ = true;
  surroundings_.wake();
}

void Coordinator::step_down() {
  scan_.reset();
  readmissions_.clear();
  if (poller_) poller_->resign();
  poller_.reset();
}

// Keys will no longer be where it says, and it must not be believed if handoffs are turned on again.
void Coordinator::erase_board() {
  for (const BackendConfig& backend : wish_.pool.ring.backends) {
    static_cast<void>(courier_.send(backend.address, {meta_request(Command::meta_delete, keys::board)}));
  }
}

bool Coordinator::has_stopped() {
  return stopped_ && !poller_ && courier_.idle() && surroundings_.router().idle();
}

TimePoint Coordinator::run(TimePoint now, WallTime wall) {
  courier_.collect(now);
  started_ = std::min(started_, now);
  if (stopped_ || !wish_.pool.handoff.enabled) step_down();
  if (stopped_) return never;
  if (!poller_ && wish_is_new_) erase_board();
  TimePoint next = poller_ ? poller_->run(now, wall) : never;
  update_grant();
  next = std::min(next, run_balancer(now));
  if (poller_) next = std::min(next, run_chores(now));
  update_report(now);
  return report_.licensed ? std::min(next, grant_.until) : next;
}

TimePoint Coordinator::run_chores(TimePoint now) {
  const TimePoint next = std::min(run_scan(now), run_readmissions(now));
  const RecordPtr& record = poller_->record();
  const bool old_requests_done = granted_ == record && !surroundings_.router().has_old_views() &&
                                 std::ranges::min(oldest_in_use_) == serial_;
  Chores chores{record, scan_ && scan_->finished(), old_requests_done};
  chores.overflows = balancer_.overflows(record);
  for (const Readmission& readmission : readmissions_) {
    if (readmission.outcome()) chores.readmissions.emplace(readmission.backend(), *readmission.outcome());
  }
  // The count stays on show until the next handoff.
  scan_progress_ = scan_ ? scan_->progress() : Progress{.keys_swept = scan_progress_.keys_swept};
  if (poller_->report(chores, scan_progress_)) surroundings_.wake();
  return next;
}

TimePoint Coordinator::run_scan(TimePoint now) {
  const RecordPtr& record = poller_->record();
  const Driver* const driver = poller_->driver();
  if (scan_ && (driver == nullptr || scan_->task().record != record)) scan_.reset();
  if (driver == nullptr || !driver->is_in_charge(now)) return never;
  // A clean can flush the only board in reach, and a proxy without a licence must then be sure of its own.
  if (!scan_ && (now < grant_.until || driver->has_waited(*record))) start_scan(now);
  if (scan_ && record->board.stage == Stage::drain) {
    surroundings_.router().accept({scan_->task().rings, granted_ == record ? grant_.until : long_ago});
  }
  return scan_ ? scan_->run(now, wish_.pool) : never;
}

// If another board shows up meanwhile, someone may have written to a journal again, so they start anew.
TimePoint Coordinator::run_readmissions(TimePoint now) {
  const Driver* const driver = poller_->driver();
  const RecordPtr record =
      driver != nullptr && driver->has_waited(*poller_->record()) ? poller_->record() : nullptr;
  if (std::exchange(readmitting_under_, record) != record) {
    readmissions_.clear();
    for (const auto& [backend, mark] : record ? record->board.marks : Marks{}) {
      if (mark.state != Mark::State::back || !record->members.contains(backend)) continue;
      readmissions_.emplace_back(
          surroundings_, courier_,
          Readmission::Task{backend, mark, driver->triage().down_since(backend), setup_.dump_capacity});
    }
  }
  TimePoint next = never;
  for (Readmission& readmission : readmissions_) next = std::min(next, readmission.run(now));
  return next;
}

TimePoint Coordinator::run_balancer(TimePoint now) {
  if (now < balancer_.wake_at()) return balancer_.wake_at();
  Balancer::Situation situation;
  if (poller_ && poller_->record() && poller_->record()->board.stage == Stage::stable) {
    const RecordPtr& record = poller_->record();
    situation = {record,
                 place(record->board.from),
                 wish_.pool.bounded_load,
                 poller_->driver() != nullptr,
                 poller_->seems_alone(),
                 poller_->claim().suspects};
  }
  const bool was_cold = balancer_.own_heat().empty();
  balancer_.run(now, situation);
  if (!was_cold || !balancer_.own_heat().empty()) surroundings_.show_heat(balancer_.own_heat());
  return balancer_.wake_at();
}

void Coordinator::start_scan(TimePoint now) {
  const Board& board = poller_->record()->board;
  if (board.stage != Stage::clean && board.stage != Stage::drain) return;
  const Scan::Task task{
      poller_->record(),
      topology_on_both_rings(settings(board.stage), board, std::bind_front(&Coordinator::place, this)),
      setup_.dump_capacity};
  if (board.stage == Stage::clean) {
    scan_ = std::make_unique<Clean>(surroundings_, courier_, task);
  } else {
    scan_ = std::make_unique<Sweep>(surroundings_, task, now);
  }
}

Addresses Coordinator::backends() const {
  Addresses addresses = addresses_of(wish_.pool.ring);
  if (poller_ && poller_->record())
    addresses.insert(poller_->record()->audience.begin(), poller_->record()->audience.end());
  return addresses;
}

Licence Coordinator::licence() const {
  return poller_ ? poller_->licence() : Licence{.plain_because = "the file has 'handoff: false'"};
}

void Coordinator::update_grant() {
  const Licence current = licence();
  Grant grant{grant_.topology, current.plain_because.empty() ? current.until : never};
  // A plain view never expires, so what follows it must be another.
  const bool ends_plain = grant_.until == never && grant.until != never;
  if (std::exchange(wish_is_new_, false) || granted_ != current.record || ends_plain) {
    granted_ = current.record;
    grant.topology = make_topology(granted_ ? &granted_->board : nullptr);
  }
  if (grant == grant_) return;
  grant_ = std::move(grant);
  surroundings_.grant(grant_);
}

std::shared_ptr<const Topology> Coordinator::make_topology(const Board* board) {
  Topology::Settings own = settings(board == nullptr ? Stage::stable : board->stage);
  own.serial = ++serial_;
  own.moved_keys = setup_.moved_keys;
  own.near = near_.terms();
  if (board == nullptr) {
    placements_ = {wish_.placement};
    return std::make_shared<const Topology>(own, Topology::RingInUse{wish_.placement});
  }
  placements_ = {wish_.placement, place(board->from), place(board->newest_ring())};
  return topology_of(own, *board, std::bind_front(&Coordinator::place, this));
}

// Building a large ring takes long enough to cost a licence, so it is done only for one that no file has had.
std::shared_ptr<const Placement> Coordinator::place(const RingConfig& ring) {
  const auto known =
      std::ranges::find_if(placements_, [&](const auto& placement) { return placement->config() == ring; });
  return known != placements_.end() ? *known
                                    : placements_.emplace_back(std::make_shared<const Placement>(ring));
}

Topology::Settings Coordinator::settings(Stage stage) const {
  return {.timeout = wish_.pool.timeout, .max_value_size = wish_.pool.max_value_size, .stage = stage};
}

void Coordinator::update_report(TimePoint now) {
  HandoffReport report{.generation = wish_.generation,
                       .record = poller_ ? poller_->record() : nullptr,
                       .plain_because = licence().plain_because,
                       .licensed = now < grant_.until,
                       .lapsed = now >= std::max(grant_.until, started_ + timing::licence),
                       .driving = poller_ && poller_->driver() != nullptr};
  const bool same_inputs = report.generation == report_.generation && report.record == report_.record;
  report.on_own_ring = same_inputs ? report_.on_own_ring
                                   : report.record && report.record->board.newest_ring() == wish_.pool.ring;
  report.released = report.record == report_.record ? report_.released : released_between(report_, report);
  const Claim claim = poller_ ? poller_->claim() : Claim{};
  report.driver = claim.name;
  report.progress = claim.progress;
  if (report.on_own_ring || report.progress.held_by == setup_.name) report.progress.held_by.clear();
  if (!same_inputs) surroundings_.keep_links(poller_ ? backends() : Addresses{});
  if (report == report_) return;
  report_ = std::move(report);
  surroundings_.report(report_);
}

}  // namespace mcring
