#include "proxy/detour.h"

#include <algorithm>
#include <set>
#include <utility>

#include "board/journal.h"
#include "protocol/effects.h"
#include "protocol/renaming.h"
#include "protocol/tokens.h"

namespace mcring {
namespace {

using Action = WritePlan::Action;

bool is_read(const Plan::Job& job) {
  return is_read(job.exchange->traits);
}

bool is_miss(const Answer& answer) {
  return !answer.came() || answer.kind == ReplyKind::end || answer.kind == ReplyKind::meta_miss;
}

// A proxy that dies leaves its locks behind, so a long timeout must not make them last.
Duration time_under_lock(const View& view) {
  return std::min<Duration>(view.topology->settings().timeout, std::chrono::seconds(10));
}

// It outlasts the time to send a change and the time to answer it, even if memcached cuts it by a second.
std::chrono::seconds lock_lease(const View& view) {
  return 2 * std::chrono::ceil<std::chrono::seconds>(time_under_lock(view)) + std::chrono::seconds(1);
}

}  // namespace

void Detour::advance(std::vector<Answer> answers, const Turn& turn) {
  const std::string& name = places_.at(batch_side_).stand_in_name;
  if (!name.empty() &&
      (state_ == State::reading_from || state_ == State::reading_to || state_ == State::running)) {
    for (Answer& answer : answers) answer.bytes = with_key_restored(answer, key(), name);
  }
  switch (state_) {
    case State::idle: return begin(turn);
    case State::listing:
    case State::spoiling: return after_listing(answers.front(), turn);
    case State::reading_from: return after_old_owner(answers, turn.now);
    case State::reading_to: return after_new_owner(std::move(answers), turn.now);
    case State::awaiting_room: return perform(std::move(held_step_), turn);
    default: return continue_write(std::move(answers), turn);
  }
}

void Detour::begin(const Turn& turn) {
  const Job& first = jobs().front();
  const bool expired = turn.now >= first.deadline || view().is_overdue(turn.now);
  const Stage stage = view().topology->settings().stage;
  if (is_read(first)) {
    if (expired) return conclude_front({}, turn.now);
    const bool one_place = stage == Stage::leave || places_.from == places_.to;
    return one_place ? send_batch_to(Side::to, State::reading_to, turn.now)
                     : send_batch_to(Side::from, State::reading_from, turn.now);
  }
  write_began_ = turn.now;
  const bool has_commands = first.exchange->traits.command != Command::move;
  write_.emplace(key(), places_, stage, has_commands, lock_lease(view()));
  if (expired) return perform({Action::fail}, turn);
  if (!has_commands) return perform(write_->start(), turn);
  list_key(turn);
}

void Detour::list_key(const Turn& turn) {
  const auto due =
      std::ranges::find_if(places_.listings, [&](const Listing& one) { return !view().listed.has(one); });
  if (due == places_.listings.end()) return perform(write_->start(), turn);
  listing_ = &*due;
  state_ = State::listing;
  send_own(due->host, journal::append(due->mark_id, due->name), turn.now);
}

// A journal that cannot take the key is made to stand for every key.
void Detour::after_listing(const Answer& answer, const Turn& turn) {
  if (state_ == State::spoiling && answer.is_gone()) {
    view().listed.add_all(listing_->mark_id);
  } else if (state_ == State::listing && answer.is(ReplyKind::meta_done)) {
    view().listed.add(*listing_);
  } else if (state_ == State::listing && answer.came()) {
    state_ = State::spoiling;
    return send_own(listing_->host, journal::spoil(listing_->mark_id), turn.now);
  } else {
    // The retry list could not delete the old value either, and reads would go on finding it.
    Exchange& first = *jobs().front().exchange;
    return perform(
        outdates_value(first.traits, first.line()) ? write_->discard() : WritePlan::Step{Action::fail}, turn);
  }
  list_key(turn);
}

// Keys move one way, so asking the old owner first cannot miss one in transit.
void Detour::after_old_owner(const std::vector<Answer>& answers, TimePoint now) {
  if (should_move_first(answers)) {
    has_moved_first_ = true;
    batch().clear();
    state_ = State::idle;
    return add_move();
  }
  std::vector<Job> missed;
  bool token_read = false;
  for (const std::size_t index : std::exchange(batch(), {})) {
    const Answer& answer = answers[index];
    if (is_miss(answer)) {
      old_owner_interrupted_ = old_owner_interrupted_ || answer.fate == Answer::Fate::interrupted;
      missed.push_back(std::move(jobs().front()));
      jobs().pop_front();
    } else {
      token_read = token_read || jobs().front().exchange->traits.wants_token;
      wants_move_ = !token_read && !is_error(answer.kind);  // A move would cost that reader its `cas`.
      conclude_fetch(answer, now);
    }
  }
  jobs().insert(jobs().begin(), missed.begin(), missed.end());
  state_ = State::reading_to;
  batch_side_ = Side::to;
  for (const Job& job : missed) add_to_batch(job, now);
  if (missed.empty()) after_new_owner({}, now);
}

void Detour::after_new_owner(std::vector<Answer> answers, TimePoint now) {
  if (std::exchange(old_owner_interrupted_, false)) {
    // The client then tries the whole read again.
    std::ranges::replace_if(answers, is_miss, Answer{Answer::Fate::interrupted});
  }
  state_ = State::idle;
  answer_batch(answers, now);
  // Keys in use go first, and go even from a backend that refuses dumps.
  if (std::exchange(wants_move_, false) && may_move()) add_move();
}

bool Detour::may_move() const {
  return view().topology->settings().stage == Stage::drain && !view().backlog.is_congested();
}

void Detour::add_move() {
  add_first({&Exchange::create({.traits = {.command = Command::move}}, nullptr), {}, never});
}

// A move after a read would outdate its token, and every binary read has one. So such reads are made again
// after the move, unless one is an `mg` that may have been given the right to refill its item.
bool Detour::should_move_first(const std::vector<Answer>& answers) {
  if (has_moved_first_ || !may_move()) return false;
  bool has_token = false;
  for (std::size_t job = 0; job < batch().size(); ++job) {
    const Exchange& exchange = *jobs()[job].exchange;
    if (!is_retrieval(exchange.traits.command) && !exchange.has_envelope()) return false;
    has_token = has_token || (exchange.traits.wants_token && !is_miss(answers[batch()[job]]));
  }
  return has_token;
}

void Detour::continue_write(std::vector<Answer> answers, const Turn& turn) {
  const bool in_time = !view().is_overdue(turn.now);
  const bool may_go_on = in_time && turn.now < write_began_ + time_under_lock(view());
  WritePlan::Step step = write_->next(answers, {turn.wall, may_go_on, in_time});
  if (state_ == State::running) results_ = std::move(answers);
  perform(std::move(step), turn);
}

void Detour::perform(WritePlan::Step step, const Turn& turn) {
  if (!carry_value(step.carries_value)) {
    state_ = State::awaiting_room;
    held_step_ = std::move(step);
    return;
  }
  switch (step.action) {
    case Action::ask:
      state_ = State::planning;
      for (const OwnRequest& request : step.requests) send_own(places_.at(step.side).node, request, turn.now);
      return;
    case Action::run: return send_batch_to(step.side, State::running, turn.now);
    case Action::retry:
      state_ = State::idle;
      write_.reset();
      let_reads_pass();
      if (!is_read(jobs().front())) rest_until(turn.now + std::chrono::milliseconds(1 + turn.random() % 20));
      return;
    default: return end_write(step.action == Action::succeed, turn);
  }
}

void Detour::end_write(bool succeeded, const Turn& turn) {
  if (batch().empty()) {
    // No command was sent. The plan was for the first job: a move, or a write that has failed.
    batch() = {0};
    results_ = {{Answer::Fate::answered, ReplyKind::ok}};
  }
  if (!succeeded) std::ranges::fill(results_, Answer{});
  if (write_->has_copy_in_doubt()) retries_.add(key());
  // A client that cannot be told of a failure must at least not find the old value.
  for (std::size_t job = 0; job < batch().size() && !write_->has_discarded(); ++job) {
    const bool unheard = jobs()[job].exchange->traits.silence == Silence::noreply;
    if (unheard && !results_[batch()[job]].came()) return perform(write_->discard(), turn);
  }
  if (succeeded && write_->copied())
    view().topology->settings().moved_keys->fetch_add(1, std::memory_order_relaxed);
  write_.reset();
  state_ = State::idle;
  answer_batch(std::exchange(results_, {}), turn.now);
}

// Reads need no lock, so they wait only for their own clients' writes.
void Detour::let_reads_pass() {
  std::set<const Requester*> writers;
  Jobs reads;
  Jobs others;
  for (Job& job : jobs()) {
    const Requester* const requester = job.exchange->requester;
    const Requester* const client = requester == nullptr ? nullptr : requester->client_of(*job.exchange);
    if (!is_read(job)) writers.insert(client);
    (writers.contains(client) ? others : reads).push_back(std::move(job));
  }
  std::ranges::move(others, std::back_inserter(reads));
  jobs() = std::move(reads);
}

void Detour::send_batch_to(Side side, State state, TimePoint now) {
  batch_side_ = side;
  state_ = state;
  send_batch(state != State::running, now);
}

std::size_t Detour::send_job(const Job& job, TimePoint now) {
  Exchange& exchange = *job.exchange;
  Request request{exchange.traits, key(), exchange.line(), job.data.view};
  LineBuilder line;
  if (request.traits.gives_token && write_ && write_->copied()) {
    const auto [original, copy] = *write_->copied();
    line = with_token_replaced(request.traits.command, request.line, original, copy);
    request.line = line.finish();
  }
  const Place& place = places_.at(batch_side_);
  LineBuilder renamed_line;
  if (!place.stand_in_name.empty()) request = renamed(request, place.stand_in_name, renamed_line);
  return send_to(place.node, request, job.data, now);
}

}  // namespace mcring
