#include "routing/write_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "board/keys.h"
#include "protocol/known_item.h"

namespace mcring {
namespace {

using Action = WritePlan::Action;

// memcached takes a longer life for a date.
constexpr std::int64_t longest_relative_life = 30 * 24 * 60 * 60;
constexpr std::int64_t latest_date = std::numeric_limits<std::int32_t>::max();

std::int64_t expiry_for(std::int64_t seconds_left, WallTime wall) {
  if (seconds_left == KnownItem::no_end) return 0;
  if (seconds_left <= longest_relative_life) return seconds_left;
  const std::int64_t now = std::chrono::duration_cast<std::chrono::seconds>(wall.time_since_epoch()).count();
  return std::min<std::int64_t>(now + seconds_left, latest_date);
}

// A delete with a token that fits nothing. An `mg` would take from clients the right to refill a stale item.
OwnRequest probe(std::string_view key) {
  OwnRequest request = meta_request(Command::meta_delete, key, " C18446744073709551615");
  request.traits.gives_token = false;
  return request;
}

// What makes an equal item: it may be stale, and a client may hold the right to refill it.
std::vector<OwnRequest> copy_requests(std::string_view key, const MetaReply& item, std::int64_t expiry) {
  const std::uint32_t flags = item.number<std::uint32_t>('f').value_or(0);
  const std::string_view spelling = item.echoes_base64() ? " b" : "";
  const bool stale = item.has('X');
  const bool being_refilled = item.has('Z');
  std::vector<OwnRequest> requests;
  if (being_refilled && !stale && flags == 0 && item.value().empty()) {
    requests.push_back(meta_request(Command::meta_get, key, fmt::format(" N{} c u{}", expiry, spelling)));
    return requests;
  }
  requests.push_back(meta_request(Command::meta_set, key,
                                  fmt::format(" ME F{} T{} c{}", flags, expiry, spelling), item.data()));
  if (stale) requests.push_back(meta_request(Command::meta_delete, key, " I"));
  if (being_refilled)
    requests.push_back(meta_request(Command::meta_get, key, fmt::format(" R{} c u", latest_date)));
  return requests;
}

}  // namespace

WritePlan::Step WritePlan::start() {
  if (places_.from == places_.to) return has_commands_ ? run(Side::to) : Step{Action::succeed};
  if (places_.access == Places::Access::returning) return erase(State::deleting, Side::from);
  if (stage_ < Stage::drain || !has_commands_) return lock();
  // The key comes first. A mover that has read it holds the lock until its copy is in place.
  Step peek = ask(State::peeking, Side::from, probe(from_name_));
  peek.requests.push_back(meta_request(Command::meta_get, keys::lock(from_name_)));
  return peek;
}

WritePlan::Step WritePlan::next(std::span<const Answer> answers, const Moment& moment) {
  const Answer& answer = answers.back();
  switch (state_) {
    case State::peeking:
      if (!std::ranges::all_of(answers, &Answer::came) || !moment.may_go_on) return {Action::fail};
      return std::ranges::all_of(answers, &Answer::is_miss) ? run(Side::to) : lock();
    case State::locking: return after_lock(answer, moment);
    case State::running:
      if (!lock_token_) return {moment.in_time ? Action::succeed : Action::fail};
      // The lock stays, to keep others away from whatever may still arrive.
      return std::ranges::any_of(answers, &Answer::in_doubt) ? Step{Action::fail} : unlock();
    case State::unlocking:
      if (answer.is(ReplyKind::meta_done) && moment.in_time)
        return {gave_up_ ? Action::fail : Action::succeed};
      // Others have had the key meanwhile, so what this plan stored may be out of date.
      return stored_ ? discard() : Step{Action::fail};
    case State::discarding_from: return erase(State::discarding_to, Side::to);
    case State::discarding_to: return {Action::fail};
    default: return go_on(answers, moment);
  }
}

WritePlan::Step WritePlan::discard() {
  return erase(State::discarding_from, Side::from);
}

WritePlan::Step WritePlan::ask(State state, Side side, OwnRequest request) {
  state_ = state;
  Step step{Action::ask, side, {}, state == State::fetching};
  step.requests.push_back(std::move(request));
  return step;
}

WritePlan::Step WritePlan::erase(State state, Side side) {
  return ask(state, side, meta_request(Command::meta_delete, side == Side::from ? from_name_ : to_name_));
}

WritePlan::Step WritePlan::lock() {
  const std::string flags = fmt::format(" ME T{} c", lease_.count());
  return ask(State::locking, Side::from,
             meta_request(Command::meta_set, keys::lock(from_name_), flags, Bytes::constant(crlf)));
}

WritePlan::Step WritePlan::after_lock(const Answer& answer, const Moment& moment) {
  if (answer.is(ReplyKind::meta_not_stored)) return {has_commands_ ? Action::retry : Action::fail};
  if (!answer.is(ReplyKind::meta_done)) return {Action::fail};
  lock_token_ = MetaReply(answer.bytes, {}).number<std::uint64_t>('c').value_or(0);
  if (!moment.may_go_on) return give_up();
  if (stage_ == Stage::join) return ask(State::looking, Side::to, probe(to_name_));
  return settle();
}

// The steps between the lock and the commands.
WritePlan::Step WritePlan::go_on(std::span<const Answer> answers, const Moment& moment) {
  const Answer& answer = answers.back();
  if (answer.in_doubt()) return {Action::fail};
  if (state_ == State::fetching)
    took_refill_ = answer.is(ReplyKind::meta_value) && MetaReply(answer.bytes, from_name_).has('W');
  // A copy that finds no room is dropped. After any other error, nothing is known of the key.
  const bool understood = answer.came() && (!is_error(answer.kind) || state_ == State::copying);
  if (!understood || !moment.may_go_on || gave_up_) return give_up();
  switch (state_) {
    case State::looking: return answer.is_miss() ? run(Side::from) : settle();
    case State::fetching:
      return answer.is_miss() ? run(Side::to) : copy(answer, answers.front(), moment.wall);
    case State::copying:
      if (answers.front().is(ReplyKind::meta_done)) {
        const auto token = MetaReply(answer.bytes, to_name_).number<std::uint64_t>('c');
        copied_ = {original_token_, token.value_or(original_token_)};
      }
      took_refill_ = false;
      return erase(State::deleting, Side::from);
    default: return run(Side::to);
  }
}

WritePlan::Step WritePlan::settle() {
  if (stage_ == Stage::leave) return erase(State::deleting, Side::from);
  Step fetch = ask(State::fetching, Side::from, meta_request(Command::meta_get, keys::flush_due, " t"));
  fetch.requests.push_back(meta_request(Command::meta_get, from_name_, " v f t c u"));
  return fetch;
}

WritePlan::Step WritePlan::copy(const Answer& fetched, const Answer& flush_due, WallTime wall) {
  const MetaReply item(fetched.bytes, from_name_);
  const std::int64_t seconds_left = life_before_flush(item.number<std::int64_t>('t').value_or(0), flush_due);
  if (seconds_left == 0) return erase(State::deleting, Side::from);
  original_token_ = item.number<std::uint64_t>('c').value_or(0);
  stored_ = true;
  state_ = State::copying;
  return {Action::ask, Side::to, copy_requests(to_name_, item, expiry_for(seconds_left, wall)), true};
}

WritePlan::Step WritePlan::run(Side side) {
  if (!has_commands_) return unlock();
  state_ = State::running;
  stored_ = true;
  return {Action::run, side};
}

WritePlan::Step WritePlan::unlock() {
  const std::string flags = fmt::format(" C{}", lock_token_.value_or(0));
  return ask(State::unlocking, Side::from, meta_request(Command::meta_delete, keys::lock(from_name_), flags));
}

WritePlan::Step WritePlan::give_up() {
  gave_up_ = true;
  if (!lock_token_) return {Action::fail};
  // No client would ever be told to refill the original.
  return std::exchange(took_refill_, false) ? erase(State::deleting, Side::from) : unlock();
}

}  // namespace mcring
