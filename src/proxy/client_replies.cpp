// The way back of a ClientPipeline: it takes replies and failures, and puts them in order.
#include <algorithm>
#include <utility>

#include "protocol/binary_replies.h"
#include "protocol/effects.h"
#include "protocol/own_request.h"
#include "protocol/text_replies.h"
#include "protocol/tokens.h"
#include "proxy/client_pipeline.h"

namespace mcring {
namespace {

constexpr std::size_t always_kept = 8 * kib;  // Of one client's replies, however full memory is.

bool may_change(Exchange& other, Exchange& read) {
  const Command command = other.traits.command;
  if (command == Command::flush_all) return true;
  return names_key(command) && !is_read(other.traits) && other.key() == read.key();
}

// A read may run a second time, unless it could then see a later write of its client, or miss a failed one.
[[gnu::noinline]] bool can_resend(Exchange& read, const RequesterQueue& queue) {
  if (!read.traits.repeatable || read.state != Exchange::State::sent) return false;
  bool later = false;
  for (Exchange* other = queue.front(); other != nullptr; other = other->next_of_requester) {
    if ((later || other->failed) && may_change(*other, read)) return false;
    later = later || other == &read;
  }
  return true;
}

}  // namespace

// It is never shed: the requests after it are being sent, and a second fetch could see them.
[[gnu::noinline, gnu::flatten]] void ClientPipeline::on_near_hit(Exchange& exchange) {
  const Leg& leg = legs_[exchange.leg];
  leave_backend(exchange);
  leg.router().traffic().latency.observe(exchange.started, leg.opened_at());
  finish(exchange, Traffic::Outcome::hit, std::exchange(exchange.reply, {}));
}

[[gnu::flatten]] void ClientPipeline::on_reply(Exchange& exchange, ReplyKind kind, const Payload& reply,
                                               TimePoint now) {
  const Leg& leg = legs_[exchange.leg];
  // A late read is no harm: wherever it ran, nothing there is older than the moment that it was routed.
  if (leg.view().is_overdue(now) && !is_read(exchange.traits) && exchange.traits.command != Command::stats)
      [[unlikely]] {
    return on_failure(exchange, Failure::backend_down);
  }
  leave_backend(exchange);
  if (fetches_value(exchange.traits.command)) window_.on_value(exchange, reply.data.size());
  const bool is_silent = is_silenced(exchange.traits, kind);
  const bool short_of_room = shed_count_ > 0 || backlog() >= ClientWindow::shed_backlog || Memory::is_full();
  if (short_of_room && !is_silent && drop_value(exchange, kind, reply.data)) [[unlikely]]
    return;
  if (exchange.started) leg.router().traffic().latency.observe(exchange.started, now);
  finish(exchange, Traffic::outcome_of(fetches_value(exchange.verb), kind),
         is_silent ? Bytes{} : reply.keep());
}

[[gnu::noinline]] void ClientPipeline::on_failure(Exchange& exchange, Failure failure) {
  leave_backend(exchange);
  if (failure == Failure::connection_lost && can_resend(exchange, queue_))
    return shed(exchange, ClientWindow::unknown_value);
  exchange.failed = true;
  legs_[exchange.leg].router().retries().note_failure(exchange, failure);
  finish_without_backend(exchange, backend_unavailable);
}

void ClientPipeline::leave_backend(Exchange& exchange) {
  window_.on_finished(exchange);
  if (exchange.state == Exchange::State::resent) --shed_count_;
  if (legs_[exchange.leg].on_answered()) on_leg_idle();
}

[[gnu::noinline]] void ClientPipeline::on_leg_idle() {
  if (hold_ == Hold::flushing && std::ranges::all_of(legs_, &Leg::is_idle)) hold_ = Hold::none;
  if (!starved_) wake_();  // It may have waited for just this.
}

[[gnu::noinline]] void ClientPipeline::finish_without_backend(Exchange& exchange, std::string_view error) {
  finish(exchange, Traffic::Outcome::error, reply_without_backend(exchange.traits, exchange.line(), error));
}

void ClientPipeline::finish(Exchange& exchange, Traffic::Outcome outcome, Bytes&& reply) {
  if (!is_broadcast(exchange.traits.command) || exchange.traits.last_part)
    legs_[exchange.leg].router().traffic().count(exchange.verb, outcome);
  held_bytes_ += reply.view.size();
  exchange.reply = std::move(reply);
  exchange.state = Exchange::State::done;
  if (&exchange == queue_.front() || held_bytes_ > ClientWindow::shed_backlog) wake_();
}

// The window cannot foresee values far larger than the last ones. Those that find no room are
// fetched again when the client is ready for them. Once one is shed so are those after it, or
// a later read of a key could return an older value.
[[gnu::noinline]] bool ClientPipeline::drop_value(Exchange& exchange, ReplyKind kind,
                                                  std::string_view reply) {
  if (!fetches_value(exchange.traits.command) || (kind != ReplyKind::value && kind != ReplyKind::meta_value))
    return false;
  // The reply that the others wait for frees more than it takes.
  const bool frees_more = &exchange == queue_.front() && held_bytes_ >= reply.size();
  const bool no_memory = Memory::is_full() && backlog() + reply.size() > always_kept && !frees_more;
  if (!no_memory && shed_count_ == 0 && backlog() < ClientWindow::shed_backlog) return false;
  // The right to refill an item is given only once.
  const bool replaceable =
      kind == ReplyKind::value || !MetaReply(Bytes::constant(reply), exchange.key()).has('W');
  if (replaceable && can_resend(exchange, queue_)) {
    shed(exchange, reply.size());
    return true;
  }
  if (no_memory) finish_without_backend(exchange, backend_unavailable);
  return no_memory;
}

void ClientPipeline::shed(Exchange& exchange, std::size_t reply_size) {
  exchange.state = Exchange::State::shed;
  exchange.is_free = exchange.has_follower = exchange.ends_line = false;
  exchange.set_salt(0);
  exchange.size = static_cast<std::uint32_t>(reply_size);
  ++shed_count_;
  wake_();
}

[[gnu::noinline]] void ClientPipeline::resend_shed(TimePoint now) {
  if (output_.size() >= ClientWindow::usual.backlog || queue_.front()->state != Exchange::State::shed) return;
  // A client that holds later replies must not wait for memory: only this fetch can free those.
  const bool tight = Memory::is_tight();
  awaits_memory_ = tight && held_bytes_ <= always_kept;
  if (awaits_memory_) return;
  std::size_t expected = 0;
  for (Exchange* exchange = queue_.front();
       exchange != nullptr && expected < (tight ? ClientWindow::tight : ClientWindow::usual).bytes;
       exchange = exchange->next_of_requester) {
    if (exchange->state != Exchange::State::shed) continue;
    if (!legs_[exchange->leg].open(now)) break;
    expected += std::exchange(exchange->size, 0);
    exchange->state = Exchange::State::resent;
    route(*exchange, {});
    if (window_.is_congested()) break;
  }
}

[[gnu::flatten]] OutputQueue& ClientPipeline::collect() {
  if (output_.empty()) burst_ended_ = false;
  while (!queue_.empty() && queue_.front()->state == Exchange::State::done) {
    Exchange& exchange = queue_.pop();
    held_bytes_ -= exchange.reply.view.size();
    burst_ended_ = burst_ended_ || exchange.ends_burst;
    if (is_broadcast(exchange.traits.command)) {
      collect_part(exchange);
    } else {
      write_reply(exchange, std::move(exchange.reply));
    }
    exchange.destroy();
  }
  return output_;
}

[[gnu::noinline]] void ClientPipeline::collect_part(Exchange& exchange) {
  if (!pool_reply_) pool_reply_ = std::make_unique<PoolReply>(exchange.line());
  pool_reply_->add(exchange.reply.view);
  if (!exchange.traits.last_part) return;
  write_reply(exchange, Bytes::copy(pool_reply_->finish(home().backends().own_stats(pool_reply_->topic()))));
  pool_reply_.reset();
}

void ClientPipeline::write_reply(Exchange& exchange, Bytes&& text) {
  if (exchange.has_envelope())
    return write_binary_reply(exchange.envelope(), exchange.traits.command, exchange.key(), exchange.salt(),
                              std::move(text), output_);
  if (exchange.salt() != 0) {
    write_with_salt(std::move(text), exchange.key(), exchange.salt(), output_);
  } else {
    output_.append(std::move(text));
  }
  if (is_retrieval(exchange.traits.command) && exchange.traits.last_part) output_.append(end_of_values);
}

void ClientPipeline::abandon() {
  while (!queue_.empty()) {
    Exchange& exchange = queue_.pop();
    RetryList& retries = legs_[exchange.leg].router().retries();
    if (exchange.at_backend()) {
      exchange.requester = outdates_value(exchange.traits, exchange.line()) ? &retries : nullptr;
    } else {
      if (exchange.state == Exchange::State::unsent) retries.note_failure(exchange, Failure::backend_down);
      exchange.destroy();
    }
  }
  for (Leg& leg : legs_) leg.abandon();
  hold_ = Hold::none;
  parked_data_ = {};
  output_.clear();
  held_bytes_ = 0;
  shed_count_ = 0;
  quit_ = true;
}

}  // namespace mcring
