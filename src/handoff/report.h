// What a proxy knows of its pool's handoffs, for the log and the admin port.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "board/record.h"

namespace mcring {

struct HandoffReport {
  std::uint64_t generation = 0;  // Of the wish that it speaks of.
  RecordPtr record;              // The newest board that it has seen, if any.
  std::string plain_because;
  bool on_own_ring = false;  // The board's newest ring is the file's.
  bool licensed = false;
  bool lapsed = false;  // Not licensed, and no longer just starting.
  bool driving = false;
  std::string driver;
  Progress progress;
  std::vector<std::string> released;  // What the last handoff took out of use, until the next begins.

  [[nodiscard]] std::string_view state() const;
  [[nodiscard]] std::string_view problem() const;
  [[nodiscard]] bool settled() const { return on_own_ring && !record->board.to; }
  [[nodiscard]] bool active() const { return plain_because.empty() && !settled(); }

  // An estimate for the handoff under way, from 0 to 1.
  [[nodiscard]] double fraction_done() const;

  // The names of the backends that the handoff under way takes out of use.
  [[nodiscard]] std::vector<std::string> leaving() const;

  bool operator==(const HandoffReport&) const = default;
};

[[nodiscard]] std::vector<std::string> released_between(const HandoffReport& before,
                                                        const HandoffReport& after);

// Writes a line for each change between reports.
class HandoffLog {
 public:
  void add(const HandoffReport& report);

 private:
  HandoffReport last_;
  // What was last said under this file and board. Word from a driver comes and goes.
  std::string held_by_;
  std::string problem_;
};

}  // namespace mcring
