// Simulated time and chance. Everything that happens is an event here, so a seed decides a whole run.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <random>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "base/clock.h"

namespace mcring::sim {

using namespace std::chrono_literals;
using Event = std::function<void()>;

// A safeguard to take away, to show that the checks notice.
enum class Sabotage : std::uint8_t {
  none,
  no_lock,
  no_clean,
  no_grace,
  no_journal,
  no_lease,
  no_invalidation
};

class World {
 public:
  static constexpr TimePoint start = long_ago + 1000s;

  World(std::uint64_t seed, Sabotage removed, bool verbose)
      : sabotage(removed), random_(seed), verbose_(verbose) {}

  [[nodiscard]] TimePoint now() const { return now_; }
  [[nodiscard]] WallTime wall() const { return WallTime(1'700'000'000s + now_.time_since_epoch()); }

  void at(TimePoint time, Event event) {
    events_.push_back({std::max(time, now_), ++scheduled_, std::move(event)});
    std::ranges::push_heap(events_, std::greater{}, &Entry::order);
  }

  void run_for(Duration time) {
    const TimePoint end = now_ + time;
    while (!events_.empty() && events_.front().time <= end && fault_.empty()) {
      std::ranges::pop_heap(events_, std::greater{}, &Entry::order);
      const Entry entry = std::move(events_.back());
      events_.pop_back();
      events_at_once_ = std::exchange(now_, entry.time) == entry.time ? events_at_once_ + 1 : 0;
      if (events_at_once_ > 100'000) fail("spinning: some machines wake each other without end");
      entry.event();
    }
    now_ = end;
  }

  // The standard distributions differ between libraries.
  [[nodiscard]] std::uint64_t below(std::uint64_t limit) { return random_() % limit; }
  [[nodiscard]] bool one_in(std::uint64_t count) { return below(count) == 0; }
  [[nodiscard]] Duration up_to(Duration most) {
    return Duration(below(static_cast<std::uint64_t>(most.count()) + 1));
  }
  template <typename Items>
  [[nodiscard]] auto& pick(Items& items) {
    return *std::next(items.begin(), static_cast<std::ptrdiff_t>(below(items.size())));
  }

  // The time for one packet.
  [[nodiscard]] Duration delay() { return up_to(one_in(spike_odds) ? longest_spike : usual_delay); }

  // `describe` is called only if the run is printed.
  template <typename Describe>
  void trace(Describe describe) {
    if (verbose_) print(describe());
  }

  void fail(const std::string& fault) {
    trace([&] { return "FAULT " + fault; });
    if (fault_.empty()) fault_ = fault;
  }

  [[nodiscard]] const std::string& fault() const { return fault_; }
  [[nodiscard]] std::uint64_t events_scheduled() const { return scheduled_; }

  const Sabotage sabotage;
  Duration usual_delay = 1ms;
  Duration longest_spike = 1ms;
  std::uint64_t spike_odds = 100;

 private:
  struct Entry {
    TimePoint time;
    std::uint64_t number;
    Event event;

    [[nodiscard]] std::pair<TimePoint, std::uint64_t> order() const { return {time, number}; }
  };

  void print(const std::string& line) const;

  std::mt19937_64 random_;
  bool verbose_;
  TimePoint now_ = start;
  std::uint64_t scheduled_ = 0;
  std::uint64_t events_at_once_ = 0;
  std::vector<Entry> events_;
  std::string fault_;
};

// A thread of a proxy. Its events wait while it is paused, and are dropped once it has gone.
class Thread {
 public:
  Thread(World& in, std::string called) : world(in), name(std::move(called)) {}

  struct Backlog {
    TimePoint paused_until = long_ago;
    std::deque<Event> events;
  };

  // It can be called after the thread has gone.
  struct Inbox {
    void post(TimePoint time, Event event) const;

    World* world;
    std::weak_ptr<Backlog> backlog;
  };

  [[nodiscard]] Inbox inbox() const { return {&world, backlog_}; }
  void post(Event event) const { inbox().post(world.now(), std::move(event)); }
  void pause(Duration time);
  [[nodiscard]] bool is_paused() const { return world.now() < backlog_->paused_until; }

  World& world;
  const std::string name;

 private:
  std::shared_ptr<Backlog> backlog_ = std::make_shared<Backlog>();
};

// Runs a state machine on a thread, when it is woken and when it asks.
class Alarm {
 public:
  Alarm(const Thread& thread, std::function<TimePoint()> run) : thread_(thread), run_(std::move(run)) {}

  void wake() { set(thread_.world.now()); }
  void set(TimePoint time);

 private:
  const Thread& thread_;
  std::function<TimePoint()> run_;
  std::shared_ptr<TimePoint> due_ = std::make_shared<TimePoint>(never);
};

}  // namespace mcring::sim
