// One thread's views of the pool, and the plans that run under them. It has no socket or clock.
#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <random>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <boost/container_hash/hash.hpp>

#include "proxy/backends.h"
#include "proxy/cautions.h"
#include "proxy/near_cache.h"
#include "proxy/plan.h"
#include "proxy/recent_keys.h"
#include "proxy/retry_list.h"
#include "proxy/view.h"
#include "routing/sketch.h"
#include "routing/traffic.h"

namespace mcring {

class Router {
 public:
  Router(Backends& backends, std::uint32_t seed)
      : backends_(backends),
        random_(seed),
        sketch_(seed),
        retries_([&backends] { backends.wake_router(); },
                 [this](std::string_view key) { near_.forget(key); }),
        near_(traffic_, [&backends] { backends.wake_router(); }) {}

  // A grant without a topology lets go of the backends, once the plans have finished.
  void accept(const Grant& grant);

  // The one for new requests. There is none before the first grant.
  [[nodiscard]] View* view() const { return current_; }

  // Call when one of a view's users has gone.
  void release(View& view) {
    if (--view.users == 0 && &view != current_) backends_.wake_router();
  }

  // For a client whose view is not licensed: whether to hold its requests, or else to fail them.
  // Clients are woken when the answer may have changed.
  [[nodiscard]] bool should_wait(TimePoint now);

  // Sends an exchange on its way. `spot` is that of its key in the view, or null.
  [[nodiscard]] Admission send(View& view, unsigned lane, Exchange& exchange, Payload payload, TimePoint now,
                               TimePoint deadline, const Spot* spot = nullptr) {
    if (!retries_.empty()) [[unlikely]]
      delete_if_listed(view, lane, exchange.key(), deadline);
    const Admission admission = view.near == nullptr
                                    ? route(view, lane, exchange, payload, deadline, spot)
                                    : route_by_near_cache(view, lane, exchange, payload, now, deadline, spot);
    if (sketch_.is_due()) [[unlikely]]
      sample(view, exchange);
    return admission;
  }

  // Both answer the exchange later, as a backend would.
  [[nodiscard]] Admission send_detour(View& view, const Route& route, Plan::Job job);
  void send_flush(View& view, Plan::Job job, TimePoint now);

  // Runs the plans that are due, and returns when more will be.
  [[nodiscard]] TimePoint run(TimePoint now, WallTime wall);

  [[nodiscard]] bool idle() const { return plans_.empty(); }
  [[nodiscard]] bool has_old_views() const { return views_.size() > (current_ == nullptr ? 0 : 1); }
  [[nodiscard]] RetryList& retries() { return retries_; }
  [[nodiscard]] RecentKeys& recent_keys() { return recent_keys_; }
  [[nodiscard]] Traffic& traffic() { return traffic_; }  // Of its clients.
  [[nodiscard]] Sketch& sketch() { return sketch_; }
  [[nodiscard]] const Backends& backends() const { return backends_; }

 private:
  using PlanKey = std::pair<const View*, std::string_view>;

  [[nodiscard]] Admission route(View& view, unsigned lane, Exchange& exchange, Payload payload,
                                TimePoint deadline, const Spot* spot = nullptr) {
    const Route route =
        spot != nullptr ? view.topology->route(exchange.key(), *spot) : view.topology->route(exchange.key());
    exchange.position = route.position;
    if (route.is_direct) [[likely]]
      return view.link(route.from, lane).enqueue(exchange, payload, deadline);
    return send_detour(view, route, {&exchange, payload.keep(), deadline});
  }

  [[nodiscard]] Admission route_by_near_cache(View& view, unsigned lane, Exchange& exchange, Payload payload,
                                              TimePoint now, TimePoint deadline, const Spot* spot = nullptr);
  [[nodiscard]] Plan* plan_detour(View& view, const Route& route, Exchange& exchange);
  [[nodiscard]] Plan* plan_spread(View& view, const Route& route, Exchange& exchange);
  void sample(const View& view, Exchange& exchange);
  [[nodiscard]] RetryList::Send sender(View& view, unsigned lane, TimePoint deadline);
  void delete_if_listed(View& view, unsigned lane, std::string_view key, TimePoint deadline);
  [[nodiscard]] TimePoint retry_deletes(TimePoint now);
  [[nodiscard]] Plan* find_plan(const View& view, std::string_view key) const;
  template <typename Kind, typename... Arguments>
  Plan* start_plan(View& view, Arguments&&... arguments);
  [[nodiscard]] bool may_be_licensed(TimePoint now) const;
  void wake(Plan& plan);
  void drop_unused_views();

  Backends& backends_;
  std::minstd_rand random_;
  std::list<View> views_;  // Oldest first.
  View* current_ = nullptr;
  bool views_changed_ = false;

  bool clients_waiting_ = false;
  TimePoint waiting_ends_ = never;

  Traffic traffic_;
  RecentKeys recent_keys_;
  Sketch sketch_;
  Cautions cautions_;

  // These two come before the plans, which fail their jobs as they go.
  RetryList retries_;
  NearCache near_;
  std::unordered_map<PlanKey, std::unique_ptr<Plan>, boost::hash<PlanKey>> plans_;
  std::vector<Plan*> ready_;
  std::multimap<TimePoint, Plan*> resting_;
};

}  // namespace mcring
