#include "proxy/request_batch.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "protocol/meta_line.h"
#include "protocol/tokens.h"

namespace mcring {
namespace {

// memcached builds the whole reply to a line before it sends any of it.
constexpr std::size_t max_merged_keys = 256;
constexpr std::size_t max_touched_key_bytes =
    max_backend_line - std::string_view("gats -2147483648\r\n").size();

bool touches(Command command) {
  return command == Command::gat || command == Command::gats;
}

// Whether memcached would give both the same reply, the right to refill a stale item apart.
bool is_same_read(Exchange& first, Exchange& second) {
  if (!second.traits.repeatable || !second.asks_the_same(first) || first.key() != second.key()) return false;
  return is_retrieval(second.traits.command) ||
         (flag_of(second.line(), 'h').empty() && flag_of(second.line(), 'l').empty());
}

}  // namespace

void RequestBatch::add(Exchange& exchange) {
  ++size_;
  Latest& latest = latest_[exchange.position % latest_.size()];
  const Latest before = std::exchange(latest, {round_ + exchange.position, &exchange});
  if (before.tag == latest.tag && share(*before.exchange, exchange)) [[unlikely]]
    return;

  const Command command = exchange.traits.command;
  Retrieval* const own = is_retrieval(command) ? &retrievals_[static_cast<std::size_t>(command)] : nullptr;
  if (own != nullptr && !own->exchanges.empty() && !has_room(*own, exchange)) write(*own);
  if (waiting_ > (own == nullptr ? 0 : own->positions.size())) {
    for (Retrieval& other : retrievals_) {
      if (&other != own && !other.exchanges.empty() && must_precede(other, exchange)) write(other);
    }
  }
  if (own != nullptr) {
    own->exchanges.push(exchange);
    own->positions.push_back(exchange.position);
    own->last_fetch = &exchange;
    ++waiting_;
    char* const space = own->keys.extend(1 + exchange.key().size());
    *space = ' ';
    copy_short(exchange.key(), space + 1);
  } else {
    if (is_broadcast(command)) forget_latest();
    written_.push(exchange);
    if (exchange.traits.gives_token) {
      write_without_salt(exchange);
    } else {
      output_.append(exchange.line());
    }
  }
}

[[gnu::noinline]] bool RequestBatch::share(Exchange& earlier, Exchange& read) {
  if (!is_same_read(earlier, read)) return false;
  const Command command = read.traits.command;
  (is_retrieval(command) ? retrievals_[static_cast<std::size_t>(command)].exchanges : written_)
      .insert_after(earlier, read);
  earlier.has_follower = read.is_free = true;
  return true;
}

void RequestBatch::forget_latest() {
  round_ += std::uint64_t{1} << 32U;
  if (round_ != 0) return;
  latest_ = {};
  round_ = std::uint64_t{1} << 32U;
}

[[gnu::noinline]] void RequestBatch::write_without_salt(Exchange& exchange) {
  output_.append(without_salt(exchange.traits.command, exchange.line(), salt_).finish());
}

void RequestBatch::release(BackendQueue& awaiting) {
  for (Retrieval& retrieval : retrievals_) {
    if (!retrieval.exchanges.empty()) write(retrieval);
  }
  awaiting.splice(written_);
  forget_latest();
  size_ = 0;
}

bool RequestBatch::has_room(const Retrieval& retrieval, Exchange& exchange) {
  if (retrieval.positions.size() == max_merged_keys) return false;
  if (!touches(exchange.traits.command)) return true;
  return exchange.traits.expiry == retrieval.exchanges.front()->traits.expiry &&
         retrieval.keys.size() + 1 + exchange.key().size() <= max_touched_key_bytes;
}

bool RequestBatch::must_precede(const Retrieval& retrieval, const Exchange& exchange) {
  // Counting has no early exit, so the compiler vectorises it.
  return is_broadcast(exchange.traits.command) ||
         std::ranges::count(retrieval.positions, exchange.position) > 0;
}

[[gnu::noinline]] void RequestBatch::write(Retrieval& retrieval) {
  constexpr std::array<std::string_view, retrieval_count> verbs{"get", "gets", "gat", "gats"};
  const RequestTraits& traits = retrieval.exchanges.front()->traits;
  output_.append(verbs[static_cast<std::size_t>(traits.command)]);
  if (touches(traits.command)) output_.append(" " + std::to_string(traits.expiry));

  for (const Bytes& piece : retrieval.keys.pieces()) output_.append(piece.view);
  retrieval.last_fetch->ends_line = true;
  output_.append(crlf);

  written_.splice(retrieval.exchanges);
  waiting_ -= retrieval.positions.size();
  retrieval.positions.clear();
  retrieval.keys.clear();
  forget_latest();  // Its reads are in another queue now.
}

}  // namespace mcring
