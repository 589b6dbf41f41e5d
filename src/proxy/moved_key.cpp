#include "proxy/moved_key.h"

#include <algorithm>
#include <utility>

#include "protocol/tokens.h"

namespace mcring {
namespace {

constexpr std::size_t max_batch_requests = 256;
constexpr std::size_t max_batch_values = 32;  // They are all held at once.
constexpr std::size_t max_plans_to_move = 256;

bool is_read(const Plan::Job& job) {
  return is_read(job.exchange->traits);
}

bool is_miss(const Answer& answer) {
  return !answer.came() || answer.kind == ReplyKind::end || answer.kind == ReplyKind::meta_miss;
}

// One fetch serves both. That keeps a hot key as quick as it was.
bool is_same_get(const RequestTraits& first, const RequestTraits& second) {
  return first.command == second.command && is_retrieval(first.command) && first.repeatable;
}

// It outlasts the time to send a change and the time to answer it, even if memcached cuts it by a second.
std::chrono::seconds lock_lease(Duration timeout) {
  return 2 * std::chrono::ceil<std::chrono::seconds>(timeout) + std::chrono::seconds(1);
}

}  // namespace

void MovedKey::advance(std::vector<Answer> answers, const Turn& turn) {
  switch (state_) {
    case State::idle: return begin(turn);
    case State::reading_from: return after_old_owner(answers, turn);
    case State::reading_to:
      for (Answer& answer : answers) {
        // The client then tries the whole read again.
        if (old_owner_interrupted_ && is_miss(answer)) answer = {Answer::Fate::interrupted};
      }
      answer_batch(answers, turn.now);
      return queue_move();
    default: break;
  }
  const bool in_time = !view().is_overdue(turn.now);
  const bool may_go_on = in_time && turn.now < write_began_ + view().topology->settings().timeout;
  const WritePlan::Step step = write_->next(answers, {turn.wall, may_go_on, in_time});
  if (state_ == State::running) results_ = std::move(answers);
  perform(step, turn);
}

void MovedKey::begin(const Turn& turn) {
  const Job& first = jobs().front();
  if (turn.now >= first.deadline || view().is_overdue(turn.now)) return conclude_front({}, turn.now);
  const Topology::Settings& settings = view().topology->settings();
  write_.reset();
  old_owner_interrupted_ = false;
  if (is_read(first)) {
    const Side side = settings.stage == Stage::leave ? Side::to : Side::from;
    state_ = side == Side::to ? State::reading_to : State::reading_from;
    return send_batch(side, true, turn.now);
  }
  state_ = State::preparing;
  write_began_ = turn.now;
  write_.emplace(key(), settings.stage, first.exchange->traits.command != move_command,
                 lock_lease(settings.timeout));
  perform(write_->start(), turn);
}

// Keys move one way, so asking the old owner first cannot miss one in transit.
void MovedKey::after_old_owner(const std::vector<Answer>& answers, const Turn& turn) {
  std::vector<Job> missed;
  for (const std::size_t index : std::exchange(batch_, {})) {
    const Answer& answer = answers[index];
    old_owner_interrupted_ = old_owner_interrupted_ || answer.fate == Answer::Fate::interrupted;
    Job job = std::move(jobs().front());
    jobs().pop_front();
    if (is_miss(answer)) {
      missed.push_back(std::move(job));
    } else {
      // A move would cost the reader of a token its `cas`.
      wants_move_ = !job.exchange->traits.wants_token && !is_error(answer.kind);
      conclude(job, answer, turn.now);
    }
  }
  jobs().insert(jobs().begin(), missed.begin(), missed.end());
  state_ = State::reading_to;
  for (const Job& job : missed) send_job(job, Side::to, turn.now);
  if (missed.empty()) advance({}, turn);
}

void MovedKey::perform(const WritePlan::Step& step, const Turn& turn) {
  using Action = WritePlan::Action;
  switch (step.action) {
    case Action::ask:
      if (state_ == State::running) state_ = State::finishing;
      for (const OwnRequest& request : step.requests)
        send_to(step.side, request.view(), request.data, turn.now);
      return;
    case Action::run: state_ = State::running; return send_batch(step.side, false, turn.now);
    case Action::retry:
      state_ = State::idle;
      return rest_until(turn.now + std::chrono::milliseconds(1 + turn.random() % 20));
    case Action::succeed:
      if (write_->copied()) view().topology->settings().moved_keys->fetch_add(1, std::memory_order_relaxed);
      if (batch_.empty()) results_ = {{Answer::Fate::answered, ReplyKind::ok}};
      break;
    case Action::fail: results_.assign(std::max<std::size_t>(results_.size(), 1), {}); break;
  }
  if (batch_.empty()) batch_ = {0};  // No command was sent, and the plan was for the first job.
  answer_batch(std::exchange(results_, {}), turn.now);
}

void MovedKey::send_batch(Side side, bool reads_only, TimePoint now) {
  std::size_t values = 0;
  for (const Job& job : jobs()) {
    const Command command = job.exchange->traits.command;
    if (command == move_command || (reads_only && !is_read(job))) break;
    if (requests_sent() == max_batch_requests || values == max_batch_values) break;
    const std::size_t before = requests_sent();
    send_job(job, side, now);
    if (requests_sent() > before && fetches_value(command)) ++values;
  }
}

void MovedKey::send_job(const Job& job, Side side, TimePoint now) {
  Exchange& exchange = *job.exchange;
  if (!batch_.empty() && is_same_get(jobs()[batch_.size() - 1].exchange->traits, exchange.traits)) {
    return batch_.push_back(batch_.back());
  }
  Request request{exchange.traits, key(), exchange.line(), job.data.view};
  LineBuilder line;
  if (request.traits.gives_token && write_ && write_->copied()) {
    line = with_token_replaced(request.traits.command, request.line, write_->copied()->original,
                               write_->copied()->copy);
    request.line = line.finish();
  }
  batch_.push_back(send_to(side, request, job.data, now));
}

void MovedKey::answer_batch(const std::vector<Answer>& answers, TimePoint now) {
  state_ = State::idle;
  for (const std::size_t index : std::exchange(batch_, {})) conclude_front(answers[index], now);
}

// Keys in use go first, and go even from a backend that refuses dumps.
void MovedKey::queue_move() {
  if (!std::exchange(wants_move_, false) || view().topology->settings().stage != Stage::drain) return;
  if (view().plans > max_plans_to_move) return;
  jobs().push_front({&Exchange::create({.traits = {.command = move_command}}, nullptr), {}, never});
}

std::size_t MovedKey::send_to(Side side, const Request& request, const Bytes& data, TimePoint now) {
  const auto lane = static_cast<unsigned>(route_.position % view().lanes);
  return send(side == Side::from ? route_.from : route_.to, lane, request, data, now);
}

}  // namespace mcring
