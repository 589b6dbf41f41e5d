// The keys whose write has failed on one thread. Each is deleted as soon as that is possible, and before
// the thread's next request for it, so that a backend that recovers does not bring the old value back.
#pragma once

#include <deque>
#include <functional>
#include <set>
#include <string>
#include <unordered_map>

#include "base/address.h"
#include "base/units.h"
#include "proxy/link.h"
#include "proxy/view.h"

namespace mcring {

// It also waits for the writes of clients that have gone.
class RetryList final : public Requester {
 public:
  using Send = std::function<Admission(Exchange&)>;

  static constexpr std::size_t max_bytes = 8 * mib;

  // `wake` asks for a call of run(). `outdate` is told of each key that is listed, and with none of a flush.
  RetryList(std::function<void()> wake, std::function<void(std::string_view)> outdate)
      : wake_(std::move(wake)), outdate_(std::move(outdate)) {}

  void add(std::string_view key);
  // Lists the key of a request that has failed, if that calls for it.
  void note_failure(Exchange& exchange, Failure failure);

  void add_flush(const Address& backend);

  [[nodiscard]] bool empty() const { return queue_.empty() && flushes_.empty(); }
  // Whether it has had to leave keys out, since it was last empty.
  [[nodiscard]] bool has_overflowed() const { return overflowed_; }

  [[nodiscard]] bool owes(std::string_view key) const;
  void delete_now(std::string_view key, const Send& send) { try_delete(*keys_.find(key), send); }

  // Goes through the list, again and again. Returns when to call it next.
  [[nodiscard]] TimePoint run(const View& view, TimePoint now, const Send& send);

  void hurry() { next_pass_ = long_ago; }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  using Keys = std::unordered_map<std::string, bool, Hash, std::equal_to<>>;  // To whether it is still owed.

  void on_reply(Exchange& exchange, ReplyKind kind, const Payload& reply, TimePoint now) override;
  void on_failure(Exchange& exchange, Failure failure) override;
  void end(Exchange& exchange);
  void begin_pass(const View& view, TimePoint now);
  void try_delete(Keys::value_type& entry, const Send& send);

  std::function<void()> wake_;
  std::function<void(std::string_view)> outdate_;
  std::set<Address> flushes_;
  Keys keys_;
  std::deque<Keys::value_type*> queue_;
  std::size_t bytes_ = 0;
  std::size_t left_in_pass_ = 0;
  std::size_t under_way_ = 0;
  TimePoint next_pass_ = long_ago;
  bool overflowed_ = false;
};

}  // namespace mcring
