// Works through some keys of some backends: dumps one, deals with the keys that it picked, and goes on to
// the next. A backend is done when a whole dump of it has been dealt with and nothing has failed.
#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "board/record.h"
#include "handoff/surroundings.h"

namespace mcring {

class Scan {
 public:
  // `rings` has both rings of the handoff.
  struct Task {
    RecordPtr record;
    std::shared_ptr<const Topology> rings;
    std::size_t dump_capacity;
  };

  Scan(const Scan&) = delete;
  Scan& operator=(const Scan&) = delete;
  virtual ~Scan();

  // Call when woken, and by the time that it returns.
  [[nodiscard]] virtual TimePoint run(TimePoint now, const PoolConfig& file);

  [[nodiscard]] virtual bool finished() const { return backends_.empty(); }
  [[nodiscard]] Progress progress() const;
  [[nodiscard]] const Task& task() const { return task_; }

 protected:
  struct Backend {
    NodeId node;
    TimePoint unreachable_since = never;
    double fraction_left = 1;  // A guess.
  };

  // A key is picked if it moves, and its owner on `side` is the backend being dumped. Backends with a mark
  // are left out.
  Scan(Surroundings& surroundings, Task task, const std::vector<BackendConfig>& backends,
       NodeId Route::* side);

  // Takes what it can of the dump's items, and returns when it can take more.
  [[nodiscard]] virtual TimePoint work(Dump& dump, TimePoint now, const HandoffConfig& config) = 0;
  [[nodiscard]] virtual bool is_working() const = 0;

  // For a dump that was denied or found no backend. It must end in one of the three calls below, now or
  // later.
  virtual void do_without(Dump::Outcome outcome, const std::string& reason, TimePoint now,
                          const HandoffConfig& config) = 0;

  void finish_backend();
  void put_off_backend(const std::string& problem, TimePoint now);
  void give_up_backend(const std::string& problem);

  void note_failure() { failed_ = true; }

  // One that is failing or back, and so may soon be in use again.
  [[nodiscard]] bool skips_blocked_backend() const { return skips_blocked_backend_; }
  [[nodiscard]] Backend& backend() { return backends_.front(); }
  [[nodiscard]] const Topology::Node& node() const { return task_.rings->nodes()[backends_.front().node]; }
  [[nodiscard]] Surroundings& surroundings() const { return surroundings_; }

 private:
  void start_dump();
  void end_pass(TimePoint now);
  void note_problem(const std::string& problem);
  void drop_backend();
  [[nodiscard]] double done_in_pass() const;

  Surroundings& surroundings_;
  Task task_;
  NodeId Route::* side_;
  std::deque<Backend> backends_;
  std::size_t backend_count_;
  double done_ = 0;  // In backends, by the passes that have ended.
  std::shared_ptr<Dump> dump_;
  bool skips_blocked_backend_ = false;
  bool failed_ = false;  // In this pass.
  TimePoint resume_at_ = long_ago;
  Duration backoff_{};
  std::string problem_;
  NodeId problem_node_ = 0;
};

}  // namespace mcring
