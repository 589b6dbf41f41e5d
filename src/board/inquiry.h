// Requests to several backends at once, and the rule for how long to wait for them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "board/messenger.h"
#include "board/timing.h"

namespace mcring {

class Inquiry {
 public:
  struct Part {
    std::size_t index;  // The asker's own number for the backend.
    std::shared_ptr<const Response> response;
  };

  // A silent backend holds it up only briefly. If all are silent, a `patient` one takes them for distant.
  Inquiry(TimePoint now, bool patient) : sent_(now), patient_(patient) {}

  void add(std::size_t index, std::shared_ptr<const Response> response) {
    parts_.push_back({index, std::move(response)});
  }

  [[nodiscard]] TimePoint ends() const {
    if (!any(Contact::pending)) return sent_;
    return sent_ + (patient_ && !any(Contact::answered) ? 2 * timing::poll : timing::poll / 2);
  }

  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }

 private:
  [[nodiscard]] bool any(Contact contact) const {
    return std::ranges::any_of(parts_, [&](const Part& part) { return part.response->contact == contact; });
  }

  TimePoint sent_;
  bool patient_;
  std::vector<Part> parts_;
};

}  // namespace mcring
