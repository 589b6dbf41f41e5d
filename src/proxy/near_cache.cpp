#include "proxy/near_cache.h"

namespace mcring {
namespace {

constexpr std::size_t value_overhead = 256;  // With its place in the index, and what the heap adds.
constexpr std::size_t values_in_limit = 8;   // Of the largest size.
constexpr Duration least_between_expiries = std::chrono::milliseconds(100);

WriteStamps::Slot slot_of(std::string_view key) {
  return key.empty() ? WriteStamps::all_keys : std::hash<std::string_view>{}(key) % WriteStamps::all_keys;
}

}  // namespace

void NearCache::follow(const std::shared_ptr<const NearTerms>& terms) {
  if (terms == terms_) return;
  terms_ = terms;
  if (terms) stamps_ = terms->stamps;
  while (!entries_.empty()) drop(entries_.begin());
}

Answer NearCache::find(Exchange& exchange, TimePoint now) {
  if (!exchange.is_simple_read()) return {};
  Answer answer;
  if (const auto found = by_key_.find(exchange.key()); found != by_key_.end()) {
    const Entry& entry = *found->second;
    if (is_good(entry, now)) {
      KnownItem item = entry.item;
      item.age(std::chrono::floor<std::chrono::seconds>(now - entry.asked_at).count());
      answer = item.answer(exchange.traits, exchange.key(), exchange.line());
    }
  }
  (answer.came() ? traffic_.near_hits : traffic_.near_misses).add(1);
  return answer;
}

Exchange& NearCache::watch(Exchange& exchange, TimePoint now) {
  const WriteStamps::Slot slot = slot_of(exchange.key());
  if (!is_read(exchange.traits)) stamps_->begin_write(slot);
  if (free_watches_.empty()) {
    free_watches_.push_back(static_cast<std::uint32_t>(watches_.size()));
    watches_.emplace_back();
  }
  Exchange& twin = exchange.twin();
  twin.requester = this;
  twin.started = exchange.started;
  twin.size = free_watches_.back();
  free_watches_.pop_back();
  watches_[twin.size] = {&exchange, slot, exchange.is_simple_read() ? stamps_->stamp(slot) : std::nullopt,
                         now};
  return twin;
}

void NearCache::forget(std::string_view key) {
  if (!stamps_) return;
  stamps_->begin_write(slot_of(key));
  stamps_->end_write(slot_of(key));
}

Exchange& NearCache::end_watch(Exchange& twin) {
  const Watch& watch = watches_[twin.size];
  if (!is_read(twin.traits)) stamps_->end_write(watch.slot);
  watch.exchange->set_salt(twin.salt());
  free_watches_.push_back(twin.size);
  twin.destroy();
  return *watch.exchange;
}

[[gnu::noinline]] void NearCache::on_reply(Exchange& twin, ReplyKind kind, const Payload& reply,
                                           TimePoint now) {
  if (kind != ReplyKind::meta_done) learn(watches_[twin.size], twin, reply.data);
  end_watch(twin).answer(kind, reply, now);
}

[[gnu::noinline]] void NearCache::on_failure(Exchange& twin, Failure failure) {
  end_watch(twin).fail(failure);
}

// Time counts from when the value was asked for, since the reply may have been long on its way.
void NearCache::learn(const Watch& watch, Exchange& twin, std::string_view reply) {
  if (!terms_ || !watch.stamp || watch.stamp != stamps_->stamp(watch.slot)) return;
  std::optional<KnownItem> item = KnownItem::in(Bytes::constant(reply), twin.key());
  TimePoint expires = watch.began + terms_->config.ttl;
  if (item && item->token > 0U) item->token = item->token.value_or(0) + twin.salt();
  if (item && item->seconds_left >= 0)
    expires = std::min(expires, watch.began + std::chrono::seconds(item->seconds_left.value_or(0) - 1));

  if (const auto found = by_key_.find(twin.key()); found != by_key_.end()) {
    Entry& entry = *found->second;
    // Clients that ask for different things would otherwise take turns at missing.
    if (item && is_good(entry, watch.began) && entry.item.data == item->data) {
      item->age(std::chrono::ceil<std::chrono::seconds>(entry.asked_at - watch.began).count());
      entry.item.complete_from(*item);
      entry.expires = std::min(entry.expires, expires);
      return;
    }
    drop(found->second);
  }
  if (item && item->data.size() <= terms_->bytes_per_worker / values_in_limit)
    keep(watch, twin.key(), *item, expires);
}

void NearCache::keep(const Watch& watch, std::string_view key, const KnownItem& item, TimePoint expires) {
  const std::size_t size = key.size() + item.data.size();
  while (!entries_.empty() && traffic_.near_bytes.value() + size + value_overhead > terms_->bytes_per_worker)
    drop(entries_.begin());
  if (entries_.empty()) wake_();
  Entry& entry =
      entries_.emplace_back(Entry{{}, item, watch.slot, watch.stamp.value_or(0), watch.began, expires});
  entry.bytes.reserve(size);
  entry.bytes.append(key).append(item.data);
  entry.item.data = std::string_view(entry.bytes).substr(key.size());
  by_key_.emplace(entry.key(), std::prev(entries_.end()));
  traffic_.near_bytes.add(size + value_overhead);
}

void NearCache::drop(Entries::iterator entry) {
  traffic_.near_bytes.subtract(entry->bytes.size() + value_overhead);
  by_key_.erase(entry->key());
  entries_.erase(entry);
}

TimePoint NearCache::expire(TimePoint now) {
  while (!entries_.empty() && entries_.front().expires <= now) drop(entries_.begin());
  return entries_.empty() ? never : std::max(entries_.front().expires, now + least_between_expiries);
}

}  // namespace mcring
