// The spread keys whose copies one thread does not use for now. It outlasts a change of the board.
#pragma once

#include <algorithm>
#include <map>

#include "base/clock.h"
#include "board/spread.h"

namespace mcring {

class Cautions {
 public:
  [[nodiscard]] bool has(const KeyId& key, TimePoint now) const {
    const auto found = cautions_.find(key);
    return found != cautions_.end() && now < found->second.ends;
  }

  // Returns for how long one has followed another.
  Duration add(const KeyId& key, TimePoint now, Duration time) {
    std::erase_if(cautions_, [&](const auto& entry) { return entry.second.ends + longest_gap < now; });
    Caution& caution = cautions_.try_emplace(key, Caution{now, now}).first->second;
    caution.ends = std::max(caution.ends, now + time);
    return now - caution.began;
  }

 private:
  // Longer than a lease, during which nobody learns whether a copy can be made.
  static constexpr Duration longest_gap = std::chrono::seconds(2);

  struct Caution {
    TimePoint began;
    TimePoint ends;
  };

  std::map<KeyId, Caution> cautions_;
};

}  // namespace mcring
