#include "proxy/retry_list.h"

#include "board/journal.h"
#include "protocol/effects.h"
#include "protocol/own_request.h"

namespace mcring {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t entry_overhead = 96;
constexpr std::size_t max_under_way = 256;
constexpr std::size_t max_tries_per_turn = 1024;
constexpr Duration least_pause = 100ms;
constexpr Duration pause_per_key = 20us;  // So a long list that is stuck costs little CPU.

bool send_unheard(Link& link, const OwnRequest& request, TimePoint deadline) {
  Exchange& exchange = Exchange::create(request.view(), nullptr);
  if (link.enqueue(exchange, {}, deadline) != Admission::refused) return true;
  exchange.destroy();
  return false;
}

}  // namespace

void RetryList::add_flush(const Address& backend) {
  if (empty()) wake_();
  flushes_.insert(backend);
}

void RetryList::add(std::string_view key) {
  outdate_(key);
  if (const auto listed = keys_.find(key); listed != keys_.end()) {
    listed->second = true;
  } else if (bytes_ >= max_bytes) {
    overflowed_ = true;
  } else {
    if (empty()) wake_();
    bytes_ += key.size() + entry_overhead;
    queue_.push_back(&*keys_.emplace(key, true).first);
  }
}

[[gnu::noinline]] void RetryList::note_failure(Exchange& exchange, Failure failure) {
  if (failure != Failure::copy_left && outdates_value(exchange.traits, exchange.line())) add(exchange.key());
}

bool RetryList::owes(std::string_view key) const {
  const auto listed = keys_.find(key);
  return listed != keys_.end() && listed->second;
}

void RetryList::try_delete(Keys::value_type& entry, const Send& send) {
  if (!entry.second) return;
  Exchange& exchange = Exchange::create(meta_request(Command::meta_delete, entry.first).view(), this);
  exchange.state = Exchange::State::resent;  // Which no client's write ever is.
  if (send(exchange) == Admission::refused) return exchange.destroy();
  entry.second = false;
  ++under_way_;
}

void RetryList::begin_pass(const View& view, TimePoint now) {
  left_in_pass_ = queue_.size();
  if (flushes_.empty() && !overflowed_) return;
  const TimePoint deadline = now + view.topology->settings().timeout;
  const std::set<Address> owed = std::exchange(flushes_, {});
  if (!owed.empty()) outdate_({});
  for (NodeId id = 0; id < view.topology->nodes().size(); ++id) {
    const auto& [name, address, salt, outage] = view.topology->nodes()[id];
    if (owed.contains(address) && !send_unheard(view.link(id, 0), flush_request(), deadline))
      flushes_.insert(address);
    // The keys that found no room here will not reach a journal either.
    if (overflowed_ && outage && outage->journal_host && outage->state == Mark::State::down) {
      send_unheard(view.link(*outage->journal_host, 0), journal::spoil(outage->mark_id), deadline);
    }
  }
}

TimePoint RetryList::run(const View& view, TimePoint now, const Send& send) {
  if (left_in_pass_ == 0) {
    if (now < next_pass_) return next_pass_;
    begin_pass(view, now);
  }
  for (std::size_t tries = 0; left_in_pass_ > 0; ++tries, --left_in_pass_) {
    if (under_way_ >= max_under_way) return never;
    if (tries == max_tries_per_turn) return now;
    Keys::value_type& entry = *queue_.front();
    queue_.pop_front();
    try_delete(entry, send);
    if (entry.second) {
      queue_.push_back(&entry);
    } else {
      bytes_ -= entry.first.size() + entry_overhead;
      keys_.erase(keys_.find(entry.first));
    }
  }
  next_pass_ = now + least_pause + pause_per_key * static_cast<int>(queue_.size());
  if (queue_.empty()) {
    keys_.rehash(0);
    overflowed_ = false;
  }
  return empty() ? never : next_pass_;
}

[[gnu::noinline]] void RetryList::on_reply(Exchange& exchange, ReplyKind /*kind*/, const Payload& /*reply*/,
                                           TimePoint /*now*/) {
  end(exchange);
}

[[gnu::noinline]] void RetryList::on_failure(Exchange& exchange, Failure failure) {
  note_failure(exchange, failure);
  end(exchange);
}

void RetryList::end(Exchange& exchange) {
  if (exchange.state == Exchange::State::resent && under_way_-- == max_under_way) wake_();
  exchange.destroy();
}

}  // namespace mcring
