// Requests to several backends at once. It ends when each has answered or is overdue.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "board/messenger.h"

namespace mcring {

class Inquiry {
 public:
  struct Part {
    std::size_t index;  // The asker's own number for the backend.
    std::shared_ptr<const Response> response;
  };

  void add(std::size_t index, std::shared_ptr<const Response> response) {
    parts_.push_back({index, std::move(response)});
  }

  [[nodiscard]] TimePoint ends() const {
    TimePoint end = long_ago;
    for (const auto& [index, response] : parts_) {
      if (response->contact == Contact::pending) end = std::max(end, response->expected_by);
    }
    return end;
  }

  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }

 private:
  std::vector<Part> parts_;
};

}  // namespace mcring
