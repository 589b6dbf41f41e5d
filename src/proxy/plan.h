// Requests that take several steps. A plan queues those of all clients of a thread for one key, and lives
// until it has answered them. Its router owns and runs it.
#pragma once

#include <deque>
#include <functional>
#include <random>
#include <string>

#include "proxy/errand.h"
#include "proxy/view.h"

namespace mcring {

class Plan {
 public:
  struct Job {
    Exchange* exchange;  // Its requester waits for it as if a backend had it.
    Bytes data;
    TimePoint deadline;
  };

  using Jobs = std::deque<Job, RecyclingAllocator<Job>>;

  // What a plan may use while it runs.
  struct Turn {
    TimePoint now;
    WallTime wall;
    std::minstd_rand& random;
  };

  // `wake` asks for a later call of run().
  Plan(View& view, std::string_view key, std::function<void(Plan&)> wake);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  virtual ~Plan();

  // There can be one for each request, so they count towards the limit on memory.
  // NOLINTNEXTLINE(misc-new-delete-overloads): it overlooks the sized delete.
  static void* operator new(std::size_t size) { return Recycler::local().allocate(size); }
  static void operator delete(void* memory, std::size_t size) { Recycler::local().release(memory, size); }

  void add(Job job);

  // Goes as far as it can. Returns when to run it again, or `never` if it will ask, or has finished.
  [[nodiscard]] TimePoint run(const Turn& turn);

  [[nodiscard]] bool finished() const { return jobs_.empty(); }
  [[nodiscard]] View& view() const { return view_; }
  [[nodiscard]] std::string_view key() const { return key_; }

 protected:
  // Takes one step, with the answers to the one before. A job stays in the queue until it is answered.
  virtual void advance(std::vector<Answer> answers, const Turn& turn) = 0;

  // Returns the index of the answer.
  std::size_t send(NodeId node, unsigned lane, const Request& request, const Bytes& data, TimePoint now);
  void rest_until(TimePoint time) { resting_until_ = time; }

  // Says whether the next step holds a stored value. False if it must wait: it then advances once there is
  // room.
  [[nodiscard]] bool carry_value(bool wanted);

  void add_first(Job job);
  void conclude_front(const Answer& answer, TimePoint now);
  [[nodiscard]] Exchange& take_front();  // To conclude it some other way.

  [[nodiscard]] Jobs& jobs() { return jobs_; }
  [[nodiscard]] std::size_t requests_sent() const { return errand_.size(); }

 private:
  enum class Room : std::uint8_t { none, awaited, held };

  View& view_;
  std::string key_;
  std::function<void(Plan&)> wake_;
  Jobs jobs_;
  Errand errand_;
  TimePoint resting_until_ = never;
  Room room_ = Room::none;
};

}  // namespace mcring
