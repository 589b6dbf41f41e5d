#include "proxy/backend_pipeline.h"

#include <utility>

#include "protocol/tokens.h"

namespace mcring {
namespace {

constexpr Reply miss{};

}  // namespace

Admission BackendPipeline::enqueue(Exchange& exchange, Payload payload, TimePoint deadline) {
  const std::size_t exchanges = awaiting_.size() + batch_.size();
  if (output_.size() >= max_bytes || exchanges >= max_exchanges) return Admission::refused;

  // A batch is reordered, so all of it takes the deadline of its oldest request.
  if (batch_.size() == 0) batch_deadline_ = deadline;
  exchange.deadline = batch_deadline_;
  batch_.add(exchange);
  if (payload.block != nullptr) {
    output_.append(payload.keep());
  } else {
    output_.append(payload.data);
  }
  const bool congested = output_.size() >= congested_bytes || exchanges >= congested_exchanges;
  return congested ? Admission::congested : Admission::queued;
}

OutputQueue& BackendPipeline::release() {
  batch_.release(awaiting_);
  return output_;
}

TimePoint BackendPipeline::deadline() const {
  if (!awaiting_.empty()) return awaiting_.front()->deadline;
  return batch_.size() > 0 ? batch_deadline_ : never;
}

[[gnu::flatten]] bool BackendPipeline::receive(InputBuffer& input, TimePoint now) {
  received_at_ = now;
  Reply reply;
  while (!input.empty()) {
    if (awaiting_.empty() && !expecting_end_) return false;
    const bool multiline = !expecting_end_ && awaiting_.front()->traits.multiline_key;
    const ParsedReply parsed =
        parse_reply(input.view(), reply, multiline ? awaiting_.front()->key() : std::string_view{});
    if (parsed.status == ReplyStatus::malformed) return false;
    if (parsed.status == ReplyStatus::need_more) {
      input.expect(parsed.expected);
      break;
    }
    if (std::exchange(expecting_end_, false)) {
      if (reply.kind != ReplyKind::end) return false;
    } else if (is_retrieval(awaiting_.front()->traits.command)) {
      if (!deliver_retrieval(reply, input)) return false;
    } else if (!deliver_single(reply, input)) {
      return false;
    }
    input.consume(reply.bytes.size());
  }
  return true;
}

// Values come in the order of the keys, so every key that one passes over is a miss.
bool BackendPipeline::deliver_retrieval(const Reply& reply, const InputBuffer& input) {
  if (reply.kind != ReplyKind::value && reply.kind != ReplyKind::end) return false;
  for (;;) {
    Exchange& exchange = *awaiting_.front();
    const bool last = exchange.ends_line;
    if (reply.kind == ReplyKind::value && reply.key == exchange.key()) {
      expecting_end_ = last;
      complete_front(reply, input);
      return true;
    }
    complete_front(miss, input);
    if (last) return reply.kind == ReplyKind::end;
  }
}

bool BackendPipeline::deliver_single(Reply& reply, InputBuffer& input) {
  Exchange& exchange = *awaiting_.front();
  if (!can_answer(reply, exchange.traits.command)) return false;
  if (exchange.traits.key_echo != KeyEcho::none && !is_error(reply.kind)) {
    const EchoedKey echo = find_echoed_key(reply.line, exchange.key());
    // Some versions leave the key out of a reply that says only that nothing was found.
    const bool needs_proof = reply.kind == ReplyKind::meta_value || reply.kind == ReplyKind::meta_done;
    if (!echo.matches && (needs_proof || !echo.flags.empty())) return false;
    if (exchange.traits.key_echo == KeyEcho::added && !echo.flags.empty()) {
      input.erase(echo.flags);
      reply.bytes.remove_prefix(echo.flags.size());
      reply.line.remove_prefix(echo.flags.size());
    }
  }
  complete_front(reply, input);
  return true;
}

void BackendPipeline::complete_front(const Reply& reply, const InputBuffer& input) {
  Exchange& exchange = awaiting_.pop();
  if (exchange.requester == nullptr) return exchange.destroy();
  if (exchange.traits.wants_token && !reply.bytes.empty()) [[unlikely]]
    return complete_salted(exchange, reply);
  exchange.requester->on_reply(exchange, reply.kind, input.lend(reply.bytes), received_at_);
}

[[gnu::noinline]] void BackendPipeline::complete_salted(Exchange& exchange, const Reply& reply) const {
  const Bytes salted = with_salt(reply, exchange.key(), salt_);
  exchange.requester->on_reply(exchange, reply.kind, Payload::of(salted), received_at_);
}

void BackendPipeline::fail_all(Failure failure) {
  release().clear();
  expecting_end_ = false;
  while (!awaiting_.empty()) {
    Exchange& exchange = awaiting_.pop();
    if (exchange.requester == nullptr) {
      exchange.destroy();
    } else {
      exchange.requester->on_failure(exchange, failure);
    }
  }
}

}  // namespace mcring
