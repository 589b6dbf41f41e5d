#include "proxy/client_pipeline.h"

#include <utility>

#include "protocol/text_replies.h"

namespace mcring {
namespace {

bool may_change(const Exchange& other, const Exchange& read) {
  const Command command = other.traits.command;
  if (command == Command::flush_all) return true;
  return names_key(command) && other.position == read.position && !other.traits.repeatable;
}

// A read may run a second time, unless it could then see a later write of its client, or miss a failed one.
bool can_resend(const Exchange& read, const RequesterQueue& queue) {
  if (!read.traits.repeatable || read.state != Exchange::State::sent) return false;
  bool later = false;
  for (const Exchange* other = queue.front(); other != nullptr; other = other->next_of_requester) {
    if ((later || other->failed) && may_change(*other, read)) return false;
    later = later || other == &read;
  }
  return true;
}

}  // namespace

[[gnu::flatten]] void ClientPipeline::dispatch(InputBuffer& input, TimePoint now) {
  const PoolConfig& config = backends_.topology().config();
  const TimePoint deadline = now + config.timeout;
  starved_ = false;
  if (shed_count_ > 0) return resend_shed(deadline);

  const Limits limits{.value_size = config.max_value_size};
  RequestStorage storage;
  Request request;
  while (!quit_ && !starved_ && window_.has_room(queue_.size(), backlog())) {
    const Parsed parsed = parser_.next(input.view(), limits, storage, request);
    if (parsed.complete) start(request, input, deadline);
    input.consume(parsed.consumed);
    if (!parsed.complete && parsed.consumed == 0) {
      input.expect(parsed.expected);
      starved_ = true;
    }
  }
  if (starved_ && !queue_.empty()) queue_.back()->ends_burst = true;
}

void ClientPipeline::start(const Request& request, const InputBuffer& input, TimePoint deadline) {
  const Command command = request.traits.command;
  if (is_broadcast(command)) return broadcast(request, deadline);
  Exchange& exchange = Exchange::create(request, *this);
  queue_.push(exchange);
  if (names_key(command)) {
    const Topology& topology = backends_.topology();
    exchange.position = topology.position(request.key);
    send(topology.owner(exchange.position), exchange, {request.data, &input}, deadline);
  } else {
    quit_ = command == Command::close;
    finish(exchange, Bytes::copy(request.line));
  }
}

[[gnu::noinline]] void ClientPipeline::broadcast(const Request& request, TimePoint deadline) {
  const NodeId nodes = backends_.topology().node_count();
  for (NodeId node = 0; node < nodes; ++node) {
    Exchange& exchange = Exchange::create(request, *this);
    exchange.traits.last_part = node + 1 == nodes;
    queue_.push(exchange);
    send(node, exchange, {}, deadline);
  }
}

void ClientPipeline::send(NodeId node, Exchange& exchange, Payload payload, TimePoint deadline) {
  const Admission admission = backends_.send(node, lane_, exchange, payload, deadline);
  window_.on_sent(exchange.traits, exchange.size, admission == Admission::congested);
  if (admission == Admission::refused) on_failure(exchange, Failure::backend_down);
}

[[gnu::flatten]] void ClientPipeline::on_reply(Exchange& exchange, const Reply& reply,
                                               const InputBuffer& source) {
  leave_backend(exchange);
  if (fetches_value(exchange.traits.command)) window_.on_value(reply.bytes.size());
  if (is_silenced(exchange.traits, reply.kind)) return finish(exchange, {});
  if (should_shed(exchange, reply)) return shed(exchange, reply.bytes.size());
  finish(exchange, source.keep(reply.bytes));
}

[[gnu::noinline]] void ClientPipeline::on_failure(Exchange& exchange, Failure failure) {
  leave_backend(exchange);
  if (failure == Failure::connection_lost && can_resend(exchange, queue_))
    return shed(exchange, ClientWindow::unknown_value);
  exchange.failed = true;
  finish(exchange, reply_without_backend(exchange.traits, exchange.line()));
}

void ClientPipeline::leave_backend(Exchange& exchange) {
  window_.on_finished(exchange.traits, exchange.size);
  if (exchange.state == Exchange::State::resent) --shed_count_;
}

void ClientPipeline::finish(Exchange& exchange, Bytes reply) {
  held_bytes_ += reply.view.size();
  exchange.reply = std::move(reply);
  exchange.state = Exchange::State::done;
  if (&exchange == queue_.front() || held_bytes_ > ClientWindow::fatal_backlog) wake_();
}

// The window cannot foresee values far larger than the last ones. Those that find no room are
// fetched again when the client is ready for them. Once one is shed so are those after it, or
// a later read of a key could return an older value.
bool ClientPipeline::should_shed(const Exchange& exchange, const Reply& reply) const {
  if (shed_count_ == 0 && backlog() < ClientWindow::shed_backlog) return false;
  const bool has_value = reply.kind == ReplyKind::value || reply.kind == ReplyKind::meta_value;
  return has_value && !wins_recache(reply) && can_resend(exchange, queue_);
}

void ClientPipeline::shed(Exchange& exchange, std::size_t reply_size) {
  exchange.state = Exchange::State::shed;
  exchange.size = static_cast<std::uint32_t>(reply_size);
  ++shed_count_;
  wake_();
}

[[gnu::noinline]] void ClientPipeline::resend_shed(TimePoint deadline) {
  if (output_.size() >= ClientWindow::pause_backlog || queue_.front()->state != Exchange::State::shed) return;
  const Topology& topology = backends_.topology();
  std::size_t expected = 0;
  for (Exchange* exchange = queue_.front();
       exchange != nullptr && expected < ClientWindow::max_expected_bytes;
       exchange = exchange->next_of_requester) {
    if (exchange->state != Exchange::State::shed) continue;
    expected += std::exchange(exchange->size, 0);
    exchange->state = Exchange::State::resent;
    exchange->position = topology.position(exchange->key());
    send(topology.owner(exchange->position), *exchange, {}, deadline);
  }
}

[[gnu::flatten]] OutputQueue& ClientPipeline::collect() {
  if (output_.empty()) burst_ended_ = false;
  while (!queue_.empty() && queue_.front()->state == Exchange::State::done) {
    Exchange& exchange = queue_.pop();
    held_bytes_ -= exchange.reply.view.size();
    burst_ended_ = burst_ended_ || exchange.ends_burst;
    if (is_broadcast(exchange.traits.command)) {
      collect_broadcast(exchange);
    } else {
      output_.append(std::move(exchange.reply));
      if (is_retrieval(exchange.traits.command) && exchange.traits.last_part) output_.append(end_of_values);
    }
    exchange.destroy();
  }
  return output_;
}

[[gnu::noinline]] void ClientPipeline::collect_broadcast(Exchange& exchange) {
  if (!pool_reply_) pool_reply_ = std::make_unique<PoolReply>(exchange.line());
  pool_reply_->add(exchange.reply.view);
  if (!exchange.traits.last_part) return;
  output_.append(pool_reply_->finish(backends_.own_stats(pool_reply_->topic())));
  pool_reply_.reset();
}

bool ClientPipeline::overflowed() const {
  return backlog() > ClientWindow::fatal_backlog + backends_.topology().config().max_value_size;
}

void ClientPipeline::abandon() {
  while (!queue_.empty()) {
    Exchange& exchange = queue_.pop();
    if (exchange.at_backend()) {
      exchange.requester = nullptr;
    } else {
      exchange.destroy();
    }
  }
  output_.clear();
  held_bytes_ = 0;
  shed_count_ = 0;
  quit_ = true;
}

}  // namespace mcring
