#include "proxy/request_batch.h"

#include <algorithm>
#include <string>
#include <string_view>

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

}  // namespace

void RequestBatch::add(Exchange& exchange) {
  const Command command = exchange.traits.command;
  Retrieval* const own = is_retrieval(command) ? &retrievals_[static_cast<std::size_t>(command)] : nullptr;
  for (Retrieval& retrieval : retrievals_) {
    if (retrieval.exchanges.empty()) continue;
    if (&retrieval == own ? !has_room(retrieval, exchange) : must_precede(retrieval, exchange))
      write(retrieval);
  }
  if (own != nullptr) {
    own->exchanges.push(exchange);
    own->positions.push_back(exchange.position);
    own->key_bytes += 1 + exchange.key().size();
  } else {
    written_.push(exchange);
    if (exchange.traits.gives_token) {
      write_without_salt(exchange);
    } else {
      output_.append(exchange.line());
    }
  }
  ++size_;
}

[[gnu::noinline]] void RequestBatch::write_without_salt(Exchange& exchange) {
  output_.append(without_salt(exchange.traits.command, exchange.line(), salt_).finish());
}

void RequestBatch::release(BackendQueue& awaiting) {
  for (Retrieval& retrieval : retrievals_) {
    if (!retrieval.exchanges.empty()) write(retrieval);
  }
  awaiting.splice(written_);
  size_ = 0;
}

bool RequestBatch::has_room(const Retrieval& retrieval, Exchange& exchange) {
  if (retrieval.exchanges.size() == max_merged_keys) return false;
  if (!touches(exchange.traits.command)) return true;
  return exchange.traits.expiry == retrieval.exchanges.front()->traits.expiry &&
         retrieval.key_bytes + 1 + exchange.key().size() <= max_touched_key_bytes;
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

  char* cursor = output_.extend(retrieval.key_bytes);
  for (Exchange* exchange = retrieval.exchanges.front(); exchange != nullptr;
       exchange = exchange->next_of_backend) {
    *cursor++ = ' ';
    cursor += exchange->key().copy(cursor, max_key_size);
    exchange->ends_line = exchange->next_of_backend == nullptr;
  }
  output_.append(crlf);

  written_.splice(retrieval.exchanges);
  retrieval.positions.clear();
  retrieval.key_bytes = 0;
}

}  // namespace mcring
