// One thread's own copies of values, which answer simple reads for a short time. It learns from the replies
// that clients get, and tells the other threads of writes. To see those end, it sends a twin in place of each
// request.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <list>
#include <string>
#include <vector>

#include "protocol/known_item.h"
#include "proxy/exchange.h"
#include "routing/near_terms.h"
#include "routing/traffic.h"

namespace mcring {

class NearCache final : private Requester {
 public:
  // `wake` asks for a call of expire().
  NearCache(Traffic& traffic, std::function<void()> wake) : traffic_(traffic), wake_(std::move(wake)) {}
  NearCache(const NearCache&) = delete;
  NearCache& operator=(const NearCache&) = delete;
  ~NearCache() = default;

  // With null it is off.
  void follow(const std::shared_ptr<const NearTerms>& terms);

  // The answer has not come unless it is a hit.
  [[nodiscard]] Answer find(Exchange& exchange, TimePoint now);

  // Returns the exchange to send in its place.
  [[nodiscard]] Exchange& watch(Exchange& exchange, TimePoint now);
  // For one of those that was refused.
  void cancel(Exchange& twin) { static_cast<void>(end_watch(twin)); }

  // Takes a value from all threads, or with no key all values.
  void forget(std::string_view key);

  // Frees the values that are too old, and returns when more will be.
  [[nodiscard]] TimePoint expire(TimePoint now);

 private:
  struct Watch {
    Exchange* exchange;
    WriteStamps::Slot slot;
    std::optional<std::uint64_t> stamp;  // Only for a simple read.
    TimePoint began;
  };

  struct Entry {
    std::string bytes;  // The key, and then the data.
    KnownItem item;
    WriteStamps::Slot slot = 0;
    std::uint64_t stamp = 0;
    TimePoint asked_at;
    TimePoint expires;

    [[nodiscard]] std::string_view key() const { return {bytes.data(), bytes.size() - item.data.size()}; }
  };
  using Entries = std::list<Entry>;

  void on_reply(Exchange& twin, ReplyKind kind, const Payload& reply, TimePoint now) override;
  void on_failure(Exchange& twin, Failure failure) override;
  [[nodiscard]] const Requester* client_of(const Exchange& twin) const override {
    return watches_[twin.size].exchange->requester;
  }
  [[nodiscard]] bool is_good(const Entry& entry, TimePoint now) const {
    return now < entry.expires && stamps_->stamp(entry.slot) == entry.stamp;
  }
  [[nodiscard]] Exchange& end_watch(Exchange& twin);
  void learn(const Watch& watch, Exchange& twin, std::string_view reply);
  void keep(const Watch& watch, std::string_view key, const KnownItem& item, TimePoint expires);
  void drop(Entries::iterator entry);

  Traffic& traffic_;
  std::function<void()> wake_;
  std::shared_ptr<const NearTerms> terms_;
  std::shared_ptr<WriteStamps> stamps_;  // Watches can outlast the terms.
  std::vector<Watch> watches_;           // By the `size` of their twins.
  std::vector<std::uint32_t> free_watches_;
  // Oldest first. All live about as long, so that is also the order in which they make room.
  Entries entries_;
  boost::unordered_flat_map<std::string_view, Entries::iterator, std::hash<std::string_view>> by_key_;
};

}  // namespace mcring
