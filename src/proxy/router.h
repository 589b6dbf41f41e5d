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
#include "proxy/plan.h"
#include "proxy/view.h"

namespace mcring {

class Router {
 public:
  Router(Backends& backends, std::uint32_t seed) : backends_(backends), random_(seed) {}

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

  // Both answer the exchange later, as a backend would. Only a job with data can be refused.
  [[nodiscard]] Admission send_moved(View& view, const Route& route, Plan::Job job);
  void send_flush(View& view, Plan::Job job);

  // Runs the plans that are due, and returns when more will be.
  [[nodiscard]] TimePoint run(TimePoint now, WallTime wall);

  [[nodiscard]] bool idle() const { return plans_.empty(); }
  [[nodiscard]] const Backends& backends() const { return backends_; }

 private:
  using PlanKey = std::pair<const View*, std::string_view>;

  template <typename Kind, typename... Arguments>
  void add_job(View& view, std::string_view key, Plan::Job job, const Arguments&... arguments);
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

  std::unordered_map<PlanKey, std::unique_ptr<Plan>, boost::hash<PlanKey>> plans_;
  std::vector<Plan*> ready_;
  std::multimap<TimePoint, Plan*> resting_;
};

}  // namespace mcring
