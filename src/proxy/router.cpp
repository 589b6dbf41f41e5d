#include "proxy/router.h"

#include <algorithm>

#include "proxy/moved_key.h"
#include "proxy/pool_flush.h"

namespace mcring {
namespace {

constexpr Duration waiting_check = std::chrono::milliseconds(20);

}  // namespace

void Router::accept(const Grant& grant) {
  if (grant.topology != (current_ == nullptr ? nullptr : current_->topology)) {
    current_ = grant.topology ? &views_.emplace_back(View{grant.topology}) : nullptr;
    views_changed_ = true;
    backends_.wake_router();
  }
  if (current_ == nullptr) return;
  if (current_->links.empty()) {
    for (const Topology::Node& node : grant.topology->nodes()) {
      const std::vector<Link*> links = backends_.connect(node, grant.topology->settings().timeout);
      current_->links.insert(current_->links.end(), links.begin(), links.end());
      current_->lanes = links.size();
    }
  }
  current_->until = grant.until;
  waiting_ends_ = never;
  if (std::exchange(clients_waiting_, false)) backends_.wake_clients();
}

[[gnu::noinline]] bool Router::should_wait(TimePoint now) {
  waiting_ends_ = std::min(waiting_ends_, now + current_->topology->settings().timeout);
  if (!may_be_licensed(now)) return false;
  if (!std::exchange(clients_waiting_, true)) backends_.wake_router();
  return true;
}

// As with one backend: the first requests wait for the timeout, and none waits for what is known to be down.
bool Router::may_be_licensed(TimePoint now) const {
  return now < waiting_ends_ && !std::ranges::all_of(current_->links, &Link::is_down);
}

template <typename Kind, typename... Arguments>
void Router::add_job(View& view, std::string_view key, Plan::Job job, const Arguments&... arguments) {
  if (const auto found = plans_.find({&view, key}); found != plans_.end())
    return found->second->add(std::move(job));
  auto plan = std::make_unique<Kind>(view, arguments..., [this](Plan& woken) { wake(woken); });
  plan->add(std::move(job));
  ++view.users;
  wake(*plan);
  const PlanKey plan_key{&view, plan->key()};
  plans_.emplace(plan_key, std::move(plan));
}

[[gnu::noinline]] Admission Router::send_moved(View& view, const Route& route, Plan::Job job) {
  const bool writes = !is_read(job.exchange->traits);
  if (!job.data.view.empty() && view.backlog.is_full()) return Admission::refused;
  const std::string_view key = job.exchange->key();
  add_job<MovedKey>(view, key, std::move(job), key, route);
  return writes && view.backlog.is_congested() ? Admission::congested : Admission::queued;
}

[[gnu::noinline]] void Router::send_flush(View& view, Plan::Job job) {
  add_job<PoolFlush>(view, keys::flushed, std::move(job));
}

void Router::wake(Plan& plan) {
  ready_.push_back(&plan);
  backends_.wake_router();
}

TimePoint Router::run(TimePoint now, WallTime wall) {
  while (!resting_.empty() && resting_.begin()->first <= now) {
    ready_.push_back(resting_.extract(resting_.begin()).mapped());
  }
  for (Plan* const plan : std::exchange(ready_, {})) {
    if (const TimePoint next = plan->run({now, wall, random_}); next != never) resting_.emplace(next, plan);
    if (!plan->finished()) continue;
    --plan->view().users;
    plans_.erase(plans_.find({&plan->view(), plan->key()}));
  }
  drop_unused_views();
  if (clients_waiting_ && !may_be_licensed(now)) {
    clients_waiting_ = false;
    backends_.wake_clients();
  }
  return std::min(resting_.empty() ? never : resting_.begin()->first,
                  clients_waiting_ ? std::min(waiting_ends_, now + waiting_check) : never);
}

void Router::drop_unused_views() {
  const auto dropped =
      views_.remove_if([&](const View& view) { return view.users == 0 && &view != current_; });
  if (!std::exchange(views_changed_, false) && dropped == 0) return;
  std::vector<const Topology*> in_use;
  in_use.reserve(views_.size());
  for (const View& view : views_) in_use.push_back(view.topology.get());
  backends_.keep_only(in_use);
}

}  // namespace mcring
