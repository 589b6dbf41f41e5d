#include "proxy/backend_pipeline.h"

#include <algorithm>
#include <utility>

#include "base/memory.h"
#include "protocol/known_item.h"
#include "protocol/tokens.h"

namespace mcring {
namespace {

constexpr Reply miss{};
constexpr std::size_t least_run = 4;
constexpr std::size_t small_reply = 512;

}  // namespace

Admission BackendPipeline::enqueue(Exchange& exchange, Payload payload, TimePoint deadline) {
  const std::size_t exchanges = awaiting_.size() + batch_.size();
  if (output_.size() >= max_bytes || exchanges >= max_exchanges) return refuse(exchange);

  // A batch is reordered, so all of it takes the deadline of its oldest request.
  if (batch_.size() == 0) batch_deadline_ = deadline;
  exchange.deadline = batch_deadline_;
  batch_.add(exchange);
  if (payload.block != nullptr) {
    output_.append(payload.keep());
  } else {
    output_.append(payload.data);
  }
  if (exchange.traits.bare_data) output_.append(crlf);
  const bool congested = output_.size() >= congested_bytes || exchanges >= congested_at_;
  return congested ? Admission::congested : Admission::queued;
}

[[gnu::noinline]] Admission BackendPipeline::refuse(Exchange& exchange) {
  traffic_.count(exchange.verb, Traffic::Outcome::error);
  return Admission::refused;
}

OutputQueue& BackendPipeline::release() {
  batch_.release(awaiting_);
  return output_;
}

TimePoint BackendPipeline::deadline() const {
  if (!awaiting_.empty()) return awaiting_.front()->deadline;
  return batch_.size() > 0 ? batch_deadline_ : never;
}

bool BackendPipeline::receive(InputBuffer& input, TimePoint now) {
  received_at_ = now;
  const std::size_t awaited = awaiting_.size();
  const std::size_t received = input.view().size();
  // One copy serves for a run of small replies. But one that has to wait keeps all of it.
  if (awaited >= least_run && received <= awaited * small_reply &&
      sampled_bytes_ <= sampled_replies_ * small_reply && !Memory::is_half_used())
    input.fit();
  const bool in_step = deliver_all(input);
  note_replies(awaited - awaiting_.size(), received - input.view().size());
  return in_step;
}

void BackendPipeline::note_replies(std::size_t count, std::size_t bytes) {
  sampled_replies_ += count;
  sampled_bytes_ += bytes;
  if (count == 0) return;
  congested_at_ = std::min(congested_bytes * sampled_replies_ / (sampled_bytes_ + 1), congested_exchanges);
  while (sampled_replies_ > 1024 || sampled_bytes_ > congested_bytes / 2) {
    sampled_replies_ /= 2;
    sampled_bytes_ /= 2;
  }
}

[[gnu::flatten]] bool BackendPipeline::deliver_all(InputBuffer& input) {
  Reply reply;
  while (!input.empty()) {
    if (to_skip_ > 0) [[unlikely]] {
      const std::size_t skipped = std::min(to_skip_, input.view().size());
      to_skip_ -= skipped;
      input.consume(skipped);
      continue;
    }
    if (awaiting_.empty() && !expecting_end_) return false;
    const bool multiline = !expecting_end_ && awaiting_.front()->traits.multiline_key;
    const ParsedReply parsed =
        parse_reply(input.view(), reply, multiline ? awaiting_.front()->key() : std::string_view{});
    if (parsed.status == ReplyStatus::malformed) return false;
    if (parsed.status == ReplyStatus::need_more) {
      if (parsed.expected <= Memory::limit() / 4) {
        input.expect(parsed.expected);
        break;
      }
      if (!skip_value(reply, parsed.expected, input)) return false;
      continue;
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

// `reply` is the start of a value that was stored past this proxy's limit. It counts as a miss.
[[gnu::noinline]] bool BackendPipeline::skip_value(const Reply& reply, std::size_t size,
                                                   const InputBuffer& input) {
  if (expecting_end_) return false;
  to_skip_ = size;
  if (is_retrieval(awaiting_.front()->traits.command)) {
    return reply.kind == ReplyKind::value && deliver_retrieval({.kind = reply.kind, .key = reply.key}, input);
  }
  if (reply.kind != ReplyKind::meta_value || awaiting_.front()->traits.command != Command::meta_get)
    return false;
  fail_front(Failure::backend_down);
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
      complete_front(to_skip_ > 0 ? miss : reply, input);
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
  // The steps of a plan look for locks and old copies, so their misses say nothing of the cache.
  const bool fetches = exchange.started && fetches_value(exchange.verb);
  traffic_.count(exchange.verb, Traffic::outcome_of(fetches, reply.kind));
  if (exchange.started) traffic_.latency.observe(exchange.started, received_at_);
  if (exchange.has_follower) [[unlikely]]
    return complete_shared(exchange, reply, input.lend(reply.bytes));
  complete(exchange, reply, input.lend(reply.bytes));
}

void BackendPipeline::complete(Exchange& exchange, const Reply& reply, const Payload& bytes) const {
  if (exchange.traits.wants_token && !reply.bytes.empty()) {
    // A step of a plan has no writer that would add the salt later.
    if (!exchange.started) return complete_salted(exchange, reply);
    exchange.set_salt(salt_);
  }
  exchange.answer(reply.kind, bytes, received_at_);
}

[[gnu::noinline]] void BackendPipeline::complete_shared(Exchange& first, Reply reply, const Payload& bytes) {
  const Bytes kept = bytes.keep();
  const Bytes for_others = is_retrieval(first.traits.command) ? kept : with_refill_taken(kept, first.key());
  complete(first, reply, Payload::of(kept));
  if (for_others.view.data() != kept.view.data())
    reply = MetaReply(for_others, awaiting_.front()->key()).whole();
  for (bool more = true; more;) {
    more = awaiting_.front()->has_follower;
    traffic_.shared_reads.add(1);
    complete(awaiting_.pop(), reply, Payload::of(for_others));
  }
}

[[gnu::noinline]] void BackendPipeline::complete_salted(Exchange& exchange, const Reply& reply) const {
  const Bytes salted = with_salt(reply, exchange.key(), salt_);
  exchange.answer(reply.kind, Payload::of(salted), received_at_);
}

void BackendPipeline::fail_front(Failure failure) {
  traffic_.count(awaiting_.front()->verb, Traffic::Outcome::error);
  for (bool more = true; more;) {
    more = awaiting_.front()->has_follower;
    awaiting_.pop().fail(failure);
  }
}

void BackendPipeline::fail_all(Failure failure) {
  release().clear();
  expecting_end_ = false;
  to_skip_ = 0;
  while (!awaiting_.empty()) fail_front(failure);
}

}  // namespace mcring
