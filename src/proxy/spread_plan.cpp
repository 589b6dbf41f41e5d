#include "proxy/spread_plan.h"

#include <fmt/core.h>
#include <algorithm>

#include "board/keys.h"
#include "protocol/text_replies.h"

namespace mcring {
namespace {

// memcached's clock ticks once a second, so each of these can end up to a second early.
constexpr std::int64_t longest_copy_life = 3;
constexpr std::string_view read_or_lease = " v f t c N1";
constexpr std::string_view fence = " T2";
// The original can go a second before it says, and the fill can come as late as the lease lasts.
constexpr std::int64_t life_margin = 2;

constexpr std::string_view whole_item = " v f t c";

std::string miss_of(std::string_view key) {
  return fmt::format("EN k{}\r\n", key);
}

}  // namespace

bool SpreadPlan::has_reader_waiting() {
  return jobs().size() > std::max(readers_, batch().size()) && jobs().back().exchange->is_simple_read();
}

void SpreadPlan::advance(std::vector<Answer> answers, const Turn& turn) {
  const TimePoint now = turn.now;
  switch (std::exchange(state_, State::idle)) {
    case State::idle: return is_read(jobs().front().exchange->traits) ? begin_reads(turn) : begin_writes(now);
    case State::reading_copy: return after_copy(answers.front(), now);
    case State::fetching: return after_fetch(std::move(answers), now);
    case State::filling:
      // A value that finds no room takes the lease with it, and the next read would try again.
      if (is_error(answers.front().kind)) note_uncopyable(now);
      return answer_readers(KnownItem::in(results_.front().bytes, key()), now);
    case State::reading: return answer_batch(answers, now);
    case State::fencing:
      if (view().is_overdue(now)) return conclude_front({}, now);
      state_ = State::running;
      return send_batch(false, now);
    case State::running:
      results_ = std::move(answers);
      state_ = State::erasing;
      for (const SpreadKey::Copy& copy : spread_.copies)
        send_own(copy.host, meta_request(Command::meta_delete, copy.name), now);
      return;
    case State::erasing: return end_writes(answers, now);
  }
}

std::size_t SpreadPlan::send_job(const Job& job, TimePoint now) {
  Exchange& exchange = *job.exchange;
  return send_to(owner_, {exchange.traits, key(), exchange.line(), job.data.view}, job.data, now);
}

void SpreadPlan::begin_reads(const Turn& turn) {
  const auto is_simple = [](const Job& job) { return job.exchange->is_simple_read(); };
  readers_ = static_cast<std::size_t>(std::ranges::find_if_not(jobs(), is_simple) - jobs().begin());
  lease_.reset();
  if (readers_ == 0 || records_.cautions.has(spread_.id, turn.now)) return pass_reads_on(turn.now);
  copy_ = choose_copy(turn);
  if (copy_ == nullptr) return ask_owner(turn.now);
  state_ = State::reading_copy;
  send_own(copy_->host, meta_request(Command::meta_get, copy_->name, read_or_lease), turn.now);
}

const SpreadKey::Copy* SpreadPlan::choose_copy(const Turn& turn) const {
  auto lot = turn.random() % Overflow::whole;
  for (const SpreadKey::Copy& copy : spread_.copies) {
    if (lot < copy.share) return &copy;
    lot -= copy.share;
  }
  return nullptr;
}

void SpreadPlan::after_copy(const Answer& answer, TimePoint now) {
  if (!answer.is(ReplyKind::meta_value)) return ask_owner(now);
  const MetaReply copy(answer.bytes, copy_->name);
  const Bytes stored = copy.data();
  // It names its key, so two keys with one digest are never confused.
  std::optional<KnownItem> item = KnownItem::in(stored, key());
  if (!item && stored.view != miss_of(key())) {
    if (copy.has('W')) lease_ = copy.number<std::uint64_t>('c');
    return ask_owner(now);
  }
  // Its flags are the life that it was given.
  if (item)
    item->age(copy.number<std::int64_t>('f').value_or(0) - copy.number<std::int64_t>('t').value_or(0));
  records_.traffic.copy_reads.add(readers_);
  answer_readers(item, now);
}

void SpreadPlan::ask_owner(TimePoint now) {
  if (readers_ == 1 && !lease_) return pass_reads_on(now);
  state_ = State::fetching;
  send_own(owner_, meta_request(Command::meta_get, key(), whole_item), now);
  if (lease_) send_own(owner_, meta_request(Command::meta_get, keys::flush_due, " t"), now);
}

void SpreadPlan::after_fetch(std::vector<Answer> answers, TimePoint now) {
  const Answer& fetched = answers.front();
  if (!fetched.came()) {
    for (; readers_ > 0; --readers_) conclude_front(fetched, now);
    return;
  }
  const std::optional<KnownItem> item = KnownItem::in(fetched.bytes, key());
  if (!item && !fetched.is_miss()) {
    // The right to refill a stale item belongs to a client. Marking it stale again gives that back.
    if (const MetaReply reply(fetched.bytes, key()); reply.has('W')) {
      const std::string flags = fmt::format(" I C{}", reply.number<std::uint64_t>('c').value_or(0));
      send_own(owner_, meta_request(Command::meta_delete, key(), flags), now);
    }
    note_uncopyable(now);
    return pass_reads_on(now);
  }
  if (!lease_ || !answers.back().came()) return answer_readers(item, now);

  const std::int64_t left =
      life_before_flush(item ? item->seconds_left.value_or(0) : KnownItem::no_end, answers.back());
  const std::int64_t life =
      left == KnownItem::no_end ? longest_copy_life : std::min(left - life_margin, longest_copy_life);
  if (life <= 0) {
    note_uncopyable(now);
    return answer_readers(item, now);
  }
  const std::string flags = fmt::format(" C{} F{} T{}", lease_.value_or(0), life, life);
  state_ = State::filling;
  send_own(
      copy_->host,
      meta_request(Command::meta_set, copy_->name, flags, item ? fetched.bytes : Bytes::copy(miss_of(key()))),
      now);
  results_ = std::move(answers);
}

// Any item is so in its last seconds. Only one that stays so is worth telling the driver of.
void SpreadPlan::note_uncopyable(TimePoint now) {
  if (records_.cautions.add(spread_.id, now, std::chrono::seconds(1)) >= std::chrono::seconds(5))
    records_.sketch.complain({spread_.copies.front().id, Complaint::Kind::useless});
}

void SpreadPlan::pass_reads_on(TimePoint now) {
  readers_ = 0;
  state_ = State::reading;
  send_batch(true, now);
}

// Without an item they all miss.
void SpreadPlan::answer_readers(const std::optional<KnownItem>& item, TimePoint now) {
  Answer answer;
  for (bool is_same = false; readers_ > 0; --readers_) {
    Exchange& exchange = *jobs().front().exchange;
    const RequestTraits& traits = exchange.traits;
    if (!item) {
      answer = {Answer::Fate::answered, is_retrieval(traits.command) ? ReplyKind::end : ReplyKind::meta_miss,
                reply_without_backend(traits, exchange.line(), {})};
    } else if (!is_same) {
      answer = item->answer(traits, key(), exchange.line());
    }
    is_same = readers_ > 1 && jobs()[1].exchange->asks_the_same(exchange);
    conclude_front(answer, now);
  }
  results_.clear();
}

// A copy that cannot be fenced does not stop the write, or the owner would keep the old value too.
void SpreadPlan::begin_writes(TimePoint now) {
  if (now >= jobs().front().deadline || view().is_overdue(now)) return conclude_front({}, now);
  state_ = State::fencing;
  for (const SpreadKey::Copy& copy : spread_.copies)
    send_own(copy.host, meta_request(Command::meta_set, copy.name, fence, Bytes::constant(crlf)), now);
}

void SpreadPlan::end_writes(const std::vector<Answer>& deletes, TimePoint now) {
  bool is_copy_left = false;
  for (std::size_t copy = 0; copy < deletes.size(); ++copy) {
    if (deletes[copy].is_gone()) continue;
    is_copy_left = true;
    records_.cautions.add(spread_.id, now, std::chrono::seconds(longest_copy_life + 1));
    records_.sketch.complain({spread_.copies[copy].id, Complaint::Kind::out_of_reach});
  }
  for (const std::size_t index : std::exchange(batch(), {})) {
    if (is_copy_left && results_[index].came() && !is_read(jobs().front().exchange->traits)) {
      take_front().fail(Failure::copy_left);
    } else {
      conclude_fetch(results_[index], now);
    }
  }
  results_.clear();
}

}  // namespace mcring
