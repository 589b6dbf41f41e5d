#include "proxy/router.h"

#include <algorithm>

#include "proxy/detour.h"
#include "proxy/pool_flush.h"
#include "proxy/spread_plan.h"

namespace mcring {
namespace {

constexpr Duration waiting_check = std::chrono::milliseconds(20);

}  // namespace

void Router::accept(const Grant& grant) {
  if (grant.topology != (current_ == nullptr ? nullptr : current_->topology)) {
    current_ = grant.topology ? &views_.emplace_back(View{grant.topology}) : nullptr;
    views_changed_ = true;
    retries_.hurry();
    near_.follow(grant.topology ? grant.topology->settings().near : nullptr);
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
  if (std::exchange(current_->until, grant.until) != grant.until && !retries_.empty())
    backends_.wake_router();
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

Plan* Router::find_plan(const View& view, std::string_view key) const {
  const auto found = plans_.find({&view, key});
  return found == plans_.end() ? nullptr : found->second.get();
}

template <typename Kind, typename... Arguments>
Plan* Router::start_plan(View& view, Arguments&&... arguments) {
  auto plan = std::make_unique<Kind>(view, std::forward<Arguments>(arguments)...,
                                     [this](Plan& woken) { wake(woken); });
  ++view.users;
  wake(*plan);
  const PlanKey plan_key{&view, plan->key()};
  return plans_.emplace(plan_key, std::move(plan)).first->second.get();
}

[[gnu::noinline]] Admission Router::send_detour(View& view, const Route& route, Plan::Job job) {
  Exchange& exchange = *job.exchange;
  if (!job.data.view.empty() && view.backlog.is_full()) return Admission::refused;
  Plan* const plan =
      route.spread != nullptr ? plan_spread(view, route, exchange) : plan_detour(view, route, exchange);
  if (plan == nullptr) return Admission::refused;
  plan->add(std::move(job));
  return !is_read(exchange.traits) && view.backlog.is_congested() ? Admission::congested : Admission::queued;
}

Plan* Router::plan_detour(View& view, const Route& route, Exchange& exchange) {
  if (auto* const plan = static_cast<Detour*>(find_plan(view, exchange.key())))
    return plan->places().admit(exchange.traits, exchange.line()) ? plan : nullptr;
  Places places(*view.topology, exchange.key(), route);
  if (!places.admit(exchange.traits, exchange.line())) return nullptr;
  return start_plan<Detour>(view, exchange.key(), route.position, std::move(places), retries_);
}

// A key is blocked while its owner has a mark and other proxies may still read its copies.
Plan* Router::plan_spread(View& view, const Route& route, Exchange& exchange) {
  if (view.topology->nodes()[route.from].outage) return nullptr;
  auto* const plan = static_cast<SpreadPlan*>(find_plan(view, exchange.key()));
  if (plan == nullptr)
    return start_plan<SpreadPlan>(view, exchange.key(), route,
                                  SpreadPlan::Records{traffic_, sketch_, cautions_});
  exchange.is_free = plan->has_reader_waiting() && exchange.is_simple_read();
  return plan;
}

[[gnu::noinline, gnu::flatten]] Admission Router::route_by_near_cache(View& view, unsigned lane,
                                                                      Exchange& exchange, Payload payload,
                                                                      TimePoint now, TimePoint deadline,
                                                                      const Spot* spot) {
  Exchange* sent = &exchange;
  if (view.near->covers(exchange.key())) {
    if (Answer answer = near_.find(exchange, now); answer.came()) {
      exchange.reply = std::move(answer.bytes);
      exchange.is_free = true;
      return Admission::answered;
    }
    sent = &near_.watch(exchange, now);
  }
  const Admission admission = route(view, lane, *sent, payload, deadline, spot);
  exchange.position = sent->position;
  exchange.is_free = sent->is_free;
  if (admission == Admission::refused && sent != &exchange) near_.cancel(*sent);
  return admission;
}

[[gnu::noinline]] void Router::sample(const View& view, Exchange& exchange) {
  Sketch::Use use = is_read(exchange.traits) ? Sketch::Use::owners_fetch : Sketch::Use::write;
  if (exchange.is_simple_read()) use = Sketch::Use::fetch;
  if (exchange.is_free) use = Sketch::Use::free_read;
  const Route route = view.topology->route(exchange.key());
  sketch_.add(exchange.key(), route.position, route.from, use);
}

[[gnu::noinline]] void Router::send_flush(View& view, Plan::Job job, TimePoint now) {
  if (view.near != nullptr) job.exchange = &near_.watch(*job.exchange, now);
  Plan* const plan = find_plan(view, keys::flushed);
  (plan != nullptr ? plan : start_plan<PoolFlush>(view, retries_))->add(std::move(job));
}

RetryList::Send Router::sender(View& view, unsigned lane, TimePoint deadline) {
  return [this, &view, lane, deadline](Exchange& erase) {
    return view.near == nullptr ? route(view, lane, erase, {}, deadline)
                                : route_by_near_cache(view, lane, erase, {}, long_ago, deadline);
  };
}

[[gnu::noinline]] void Router::delete_if_listed(View& view, unsigned lane, std::string_view key,
                                                TimePoint deadline) {
  if (retries_.owes(key)) retries_.delete_now(key, sender(view, lane, deadline));
}

TimePoint Router::retry_deletes(TimePoint now) {
  if (retries_.empty() || current_ == nullptr || !current_->is_licensed(now)) return never;
  const TimePoint deadline = now + current_->topology->settings().timeout;
  return retries_.run(*current_, now, sender(*current_, 0, deadline));
}

void Router::wake(Plan& plan) {
  ready_.push_back(&plan);
  backends_.wake_router();
}

TimePoint Router::run(TimePoint now, WallTime wall) {
  const TimePoint next_retry = retry_deletes(now);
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
  return std::min({next_retry, near_.expire(now), resting_.empty() ? never : resting_.begin()->first,
                   clients_waiting_ ? std::min(waiting_ends_, now + waiting_check) : never});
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
