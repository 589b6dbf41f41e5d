#include "proxy/client_pipeline.h"

#include <utility>

#include "board/keys.h"
#include "protocol/effects.h"
#include "protocol/own_request.h"
#include "protocol/text_replies.h"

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

[[gnu::flatten]] void ClientPipeline::dispatch(InputBuffer& input, TimePoint now) {
  awaits_memory_ = false;
  starved_ = input.empty() && shed_count_ == 0 && flush_ == Flush::none && !quit_;
  if (!starved_ && take_view(now)) {
    const TimePoint deadline = now + view_->topology->settings().timeout;
    if (shed_count_ > 0) {
      resend_shed(deadline);
    } else {
      parse_requests(input, Stamp(now), deadline);
      if (flush_ == Flush::waiting && under_way_ == 1) send_flush(deadline);
    }
    if (--under_way_ == 0) leave_view();
  }
  if (starved_ && !queue_.empty()) queue_.back()->ends_burst = true;
}

bool ClientPipeline::take_view(TimePoint now) {
  View* const current = router_.view();
  if (view_ != nullptr && view_ != current) return false;
  licensed_ = current->is_licensed(now);
  if (!licensed_ && router_.should_wait(now)) return false;
  if (under_way_++ == 0) {
    view_ = current;
    ++view_->users;
  }
  return true;
}

void ClientPipeline::leave_view() {
  router_.release(*std::exchange(view_, nullptr));
}

void ClientPipeline::parse_requests(InputBuffer& input, Stamp now, TimePoint deadline) {
  const Limits limits{.value_size = view_->topology->settings().max_value_size};
  RequestStorage storage;
  Request request;
  const ClientWindow::Quota quota = Memory::is_tight() ? ClientWindow::tight : ClientWindow::usual;
  router_.recent_keys().start_run();
  while (!quit_ && !starved_ && flush_ == Flush::none && window_.has_room(quota, queue_.size(), backlog())) {
    const Parsed parsed = parser_.next(input.view(), limits, storage, request);
    if (parsed.complete) start(request, input, now, deadline);
    input.consume(parsed.consumed);
    if (!parsed.complete && parsed.consumed == 0) {
      input.expect(parsed.expected);
      starved_ = true;
    }
  }
}

void ClientPipeline::start(const Request& request, const InputBuffer& input, Stamp now, TimePoint deadline) {
  const Command command = request.traits.command;
  if (is_broadcast(command)) return start_broadcast(request, deadline);
  Exchange& exchange = Exchange::create(request, this);
  exchange.started = now;
  queue_.push(exchange);
  if (!names_key(command)) {
    quit_ = command == Command::close;
    const bool is_refusal = request.line.find("ERROR") != std::string_view::npos;
    finish(exchange, is_refusal ? Traffic::Outcome::error : Traffic::Outcome::done,
           Bytes::copy(request.line));
  } else if (keys::is_reserved(request.key)) [[unlikely]] {
    finish_without_backend(exchange, key_is_reserved);
  } else {
    route(exchange, request.key, input.lend(request.data), deadline);
  }
}

[[gnu::noinline]] void ClientPipeline::start_broadcast(const Request& request, TimePoint deadline) {
  if (request.traits.command == Command::flush_all) {
    queue_.push(Exchange::create(request, this));
    queue_.back()->state = Exchange::State::unsent;
    flush_ = Flush::waiting;
    return;
  }
  const std::size_t nodes = view_->topology->nodes().size();
  for (NodeId node = 0; node < nodes; ++node) {
    Exchange& exchange = Exchange::create(request, this);
    exchange.traits.last_part = node + 1 == nodes;
    queue_.push(exchange);
    on_sent(exchange, view_->link(node, lane_).enqueue(exchange, {}, deadline));
  }
}

[[gnu::noinline]] void ClientPipeline::send_flush(TimePoint deadline) {
  Exchange& exchange = *queue_.back();
  exchange.state = Exchange::State::sent;
  flush_ = licensed_ ? Flush::running : Flush::none;
  if (licensed_) router_.send_flush(*view_, {&exchange, {}, deadline});
  on_sent(exchange, licensed_ ? Admission::queued : Admission::refused);
}

void ClientPipeline::route(Exchange& exchange, std::string_view key, Payload payload, TimePoint deadline) {
  const Admission admission =
      licensed_ ? router_.send(*view_, lane_, exchange, key, payload, deadline) : Admission::refused;
  exchange.is_repeat =
      fetches_value(exchange.traits.command) && router_.recent_keys().repeats(exchange.position);
  on_sent(exchange, admission);
}

void ClientPipeline::on_sent(Exchange& exchange, Admission admission) {
  ++under_way_;
  window_.on_sent(exchange, admission == Admission::congested);
  if (admission == Admission::refused) on_failure(exchange, Failure::backend_down);
}

[[gnu::flatten]] void ClientPipeline::on_reply(Exchange& exchange, ReplyKind kind, const Payload& reply,
                                               TimePoint now) {
  // A late read is no harm: wherever it ran, nothing there is older than the moment that it was routed.
  if (view_->is_overdue(now) && !is_read(exchange.traits) && exchange.traits.command != Command::stats)
      [[unlikely]] {
    return on_failure(exchange, Failure::backend_down);
  }
  leave_backend(exchange);
  const bool fetches = fetches_value(exchange.traits.command);
  if (fetches) window_.on_value(exchange, reply.data.size());
  const bool is_silent = is_silenced(exchange.traits, kind);
  const bool short_of_room = shed_count_ > 0 || backlog() >= ClientWindow::shed_backlog || Memory::is_full();
  if (short_of_room && !is_silent && drop_value(exchange, kind, reply.data)) [[unlikely]]
    return;
  if (exchange.started) router_.traffic().latency.observe(exchange.started, now);
  finish(exchange, Traffic::outcome_of(fetches, kind), is_silent ? Bytes{} : reply.keep());
}

[[gnu::noinline]] void ClientPipeline::on_failure(Exchange& exchange, Failure failure) {
  leave_backend(exchange);
  if (failure == Failure::connection_lost && can_resend(exchange, queue_))
    return shed(exchange, ClientWindow::unknown_value);
  exchange.failed = true;
  router_.retries().note_failure(exchange);
  finish_without_backend(exchange, backend_unavailable);
}

void ClientPipeline::leave_backend(Exchange& exchange) {
  window_.on_finished(exchange);
  if (exchange.state == Exchange::State::resent) --shed_count_;
  if (--under_way_ == 0) on_all_answered();
}

[[gnu::noinline]] void ClientPipeline::on_all_answered() {
  leave_view();
  if (flush_ == Flush::running) flush_ = Flush::none;
  if (!starved_) wake_();  // It may have waited for just this.
}

[[gnu::noinline]] void ClientPipeline::finish_without_backend(Exchange& exchange, std::string_view error) {
  finish(exchange, Traffic::Outcome::error, reply_without_backend(exchange.traits, exchange.line(), error));
}

void ClientPipeline::finish(Exchange& exchange, Traffic::Outcome outcome, Bytes&& reply) {
  if (exchange.traits.command != Command::stats || exchange.traits.last_part)
    router_.traffic().count(exchange.verb(), outcome);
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
  exchange.size = static_cast<std::uint32_t>(reply_size);
  ++shed_count_;
  wake_();
}

[[gnu::noinline]] void ClientPipeline::resend_shed(TimePoint deadline) {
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
    expected += std::exchange(exchange->size, 0);
    exchange->state = Exchange::State::resent;
    route(*exchange, exchange->key(), {}, deadline);
    if (window_.is_congested()) break;
  }
}

[[gnu::flatten]] OutputQueue& ClientPipeline::collect() {
  if (output_.empty()) burst_ended_ = false;
  while (!queue_.empty() && queue_.front()->state == Exchange::State::done) {
    Exchange& exchange = queue_.pop();
    held_bytes_ -= exchange.reply.view.size();
    burst_ended_ = burst_ended_ || exchange.ends_burst;
    if (exchange.traits.command == Command::stats) {
      collect_stats(exchange);
    } else {
      output_.append(std::move(exchange.reply));
      if (is_retrieval(exchange.traits.command) && exchange.traits.last_part) output_.append(end_of_values);
    }
    exchange.destroy();
  }
  return output_;
}

[[gnu::noinline]] void ClientPipeline::collect_stats(Exchange& exchange) {
  if (!pool_reply_) pool_reply_ = std::make_unique<PoolReply>(exchange.line());
  pool_reply_->add(exchange.reply.view);
  if (!exchange.traits.last_part) return;
  output_.append(pool_reply_->finish(router_.backends().own_stats(pool_reply_->topic())));
  pool_reply_.reset();
}

void ClientPipeline::abandon() {
  while (!queue_.empty()) {
    Exchange& exchange = queue_.pop();
    if (exchange.at_backend()) {
      exchange.requester = outdates_value(exchange.traits, exchange.line()) ? &router_.retries() : nullptr;
    } else {
      exchange.destroy();
    }
  }
  if (view_ != nullptr) leave_view();
  under_way_ = 0;
  flush_ = Flush::none;
  output_.clear();
  held_bytes_ = 0;
  shed_count_ = 0;
  quit_ = true;
}

}  // namespace mcring
