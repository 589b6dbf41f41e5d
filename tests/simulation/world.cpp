#include "world.h"

#include <fmt/core.h>

#include "base/printable.h"

namespace mcring::sim {

void World::print(const std::string& line) const {
  fmt::print("{:10.6f} {}\n", std::chrono::duration<double>(now_ - start).count(), printable(line));
}

void Thread::Inbox::post(TimePoint time, Event event) const {
  world->at(time, [inbox = *this, event = std::move(event)] {
    const std::shared_ptr<Backlog> held = inbox.backlog.lock();
    if (!held) return;
    if (inbox.world->now() < held->paused_until) return held->events.push_back(event);
    for (; !held->events.empty(); held->events.pop_front()) held->events.front()();
    event();
  });
}

void Thread::pause(Duration time) {
  backlog_->paused_until = std::max(backlog_->paused_until, world.now() + time);
  inbox().post(backlog_->paused_until, [] {});
}

void Alarm::set(TimePoint time) {
  if (time >= *due_) return;
  *due_ = time;
  thread_.inbox().post(time, [this, time, alive = std::weak_ptr(due_)] {
    if (alive.expired() || *due_ != time) return;
    *due_ = never;
    const TimePoint next = run_();
    // A machine that asks for the present again and again would spin on a real thread.
    set(std::max(next, thread_.world.now() + 1ms));
  });
}

}  // namespace mcring::sim
