// Rids a backend that is back of the values that were replaced while it was down.
//
//   read the journal --> delete its keys
//         | void or lost
//         +--> flush_all --refused--> dump and delete --refused--> has it restarted?
#pragma once

#include <optional>
#include <string>

#include "board/messenger.h"
#include "handoff/eraser.h"
#include "handoff/surroundings.h"

namespace mcring {

class Readmission {
 public:
  struct Task {
    Address backend;
    Mark mark;
    TimePoint down_since;
    std::size_t dump_capacity;
  };

  // It must not start before every proxy has stopped writing to the journal.
  Readmission(Surroundings& surroundings, Messenger& messenger, Task task);
  Readmission(const Readmission&) = delete;
  Readmission& operator=(const Readmission&) = delete;
  ~Readmission();

  // Call when woken, and by the time that it returns.
  [[nodiscard]] TimePoint run(TimePoint now);

  [[nodiscard]] const Address& backend() const { return task_.backend; }
  // Once it has ended: why the backend cannot be used, or an empty text if it can.
  [[nodiscard]] const std::optional<std::string>& outcome() const { return outcome_; }

 private:
  enum class Step : std::uint8_t { fetch_journal, erase_listed, flush, dump, ask_uptime };

  // Each returns false if it has to wait.
  [[nodiscard]] bool take_step(TimePoint now);
  [[nodiscard]] bool fetch_journal(TimePoint now);
  [[nodiscard]] bool erase_listed(TimePoint now);
  [[nodiscard]] bool flush(TimePoint now);
  [[nodiscard]] bool dump(TimePoint now);
  [[nodiscard]] bool ask_uptime(TimePoint now);

  // Sends the requests unless it has done so, and gives up the response once that has come.
  [[nodiscard]] std::shared_ptr<const Response> ask(const Address& backend,
                                                    const std::vector<OwnRequest>& requests);
  void start_over(const std::string& reason, TimePoint now);

  Surroundings& surroundings_;
  Messenger& messenger_;
  Task task_;
  Eraser eraser_;
  Step step_;
  std::shared_ptr<const Response> response_;
  std::shared_ptr<const Response> journal_;
  std::vector<std::string_view> listed_;  // Into the journal.
  std::shared_ptr<Dump> dump_;
  unsigned failures_ = 0;
  TimePoint resume_at_ = long_ago;
  std::optional<std::string> outcome_;
};

}  // namespace mcring
