#include "handoff/scan.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "board/keys.h"

namespace mcring {
namespace {

using Outcome = Dump::Outcome;

constexpr Duration first_backoff = std::chrono::milliseconds(50);
constexpr Duration longest_backoff = std::chrono::seconds(2);

}  // namespace

Scan::Scan(Surroundings& surroundings, Task task, const std::vector<BackendConfig>& backends,
           NodeId Route::* side)
    : surroundings_(surroundings), task_(std::move(task)), side_(side) {
  Addresses servers;
  for (const BackendConfig& listed : backends)
    servers.insert(server_of(task_.record->board.aliases, listed.address));
  const std::vector<Topology::Node>& nodes = task_.rings->nodes();
  for (NodeId id = 0; id < nodes.size(); ++id) {
    if (!servers.contains(nodes[id].address)) continue;
    const std::optional<Topology::Outage>& outage = nodes[id].outage;
    if (!outage) backends_.push_back({id});
    if (outage && outage->state != Mark::State::down) skips_blocked_backend_ = true;
  }
  backend_count_ = backends_.size();
}

Scan::~Scan() {
  if (dump_) dump_->end(Outcome::put_off);
}

TimePoint Scan::run(TimePoint now, const PoolConfig& file) {
  while (!backends_.empty()) {
    if (now < resume_at_) return resume_at_;
    if (!dump_) start_dump();
    const Outcome outcome = dump_->outcome();
    if (outcome == Outcome::running) return never;
    if (outcome == Outcome::denied || outcome == Outcome::unreachable || outcome == Outcome::gone) {
      do_without(outcome, std::string(dump_->reason()), now, file.handoff);
      if (dump_) return never;
      continue;
    }
    const TimePoint next = work(*dump_, now, file.handoff);
    if (dump_->has_items() || is_working()) return next;
    end_pass(now);
  }
  return never;
}

void Scan::start_dump() {
  const auto wanted = [rings = task_.rings, side = side_, id = backend().node](std::string_view key) {
    const Route route = rings->route(key);
    return route.moves() && route.*side == id && !keys::is_reserved(key);
  };
  dump_ = std::make_shared<Dump>(wanted, task_.dump_capacity);
  failed_ = false;
  surroundings_.start_dump(node().address, dump_);
}

void Scan::end_pass(TimePoint now) {
  backend().unreachable_since = never;
  const double done = done_in_pass();
  done_ += done;
  backend().fraction_left -= done;
  if (dump_->outcome() == Outcome::put_off)
    return put_off_backend("cannot be dumped yet: " + dump_->reason(), now);
  // Now and then a key is locked by a request. That is not worth a word until it goes on.
  if (failed_)
    return put_off_backend(backoff_ < longest_backoff
                               ? ""
                               : "has keys that cannot be dealt with; it or their new owner may be down",
                           now);
  if (dump_->outcome() == Outcome::complete) return finish_backend();

  dump_.reset();
}

void Scan::finish_backend() {
  if (problem_node_ == backend().node) problem_.clear();
  drop_backend();
  backoff_ = {};
}

void Scan::put_off_backend(const std::string& problem, TimePoint now) {
  if (!problem.empty()) note_problem(problem);
  dump_.reset();
  backends_.push_back(backends_.front());
  backends_.pop_front();
  backoff_ = std::clamp(2 * backoff_, first_backoff, longest_backoff);
  resume_at_ = now + backoff_;
}

void Scan::give_up_backend(const std::string& problem) {
  problem_.clear();
  note_problem(problem);
  drop_backend();
}

void Scan::drop_backend() {
  done_ += backend().fraction_left;
  dump_.reset();
  backends_.pop_front();
}

// One backend's problem stays until it is solved, so that the log does not take turns between several.
void Scan::note_problem(const std::string& problem) {
  if (!problem_.empty() && problem_node_ != backend().node) return;
  problem_ = fmt::format("backend {} {}", label_of(node().name, node().address), problem);
  problem_node_ = backend().node;
}

// What the present dump has done, in backends. One that overflows does not tell how much follows, so it
// counts for half of what is left. After a whole one, a few keys may still need another.
double Scan::done_in_pass() const {
  if (!dump_) return 0;
  return backends_.front().fraction_left * dump_->fraction_taken() *
         (dump_->outcome() == Outcome::overflowed ? 0.5 : 0.9);
}

Progress Scan::progress() const {
  return {.problem = problem_,
          .backends_left = backends_.size(),
          .keys_swept = *task_.rings->settings().moved_keys,
          .percent_scanned = backends_.empty()
                                 ? 100
                                 : static_cast<std::uint64_t>(100 * (done_ + done_in_pass()) /
                                                              static_cast<double>(backend_count_))};
}

}  // namespace mcring
