#include "board/spread.h"

#include <algorithm>
#include <set>

namespace mcring {

KeyId::KeyId(Position at, std::string_view key) : position(at), digest(mcring::digest(key)[0] >> 11U) {}

std::size_t spread_key_count(const Spread& spread) {
  std::set<KeyId> keys;
  for (const HotCopy& copy : spread) {
    if (copy.state == HotCopy::State::live) keys.insert(copy.overflow.key);
  }
  return keys.size();
}

Spread step_towards(const Spread& spread, Overflows wanted, const std::function<std::uint64_t()>& new_id) {
  Spread next = paused(spread, true);
  for (Overflow& overflow : wanted) {
    const auto listed = std::ranges::find_if(next, [&](const HotCopy& copy) {
      return copy.overflow.key == overflow.key && copy.overflow.host == overflow.host;
    });
    if (listed == next.end()) {
      next.push_back({std::move(overflow), HotCopy::State::coming, new_id()});
    } else {
      *listed = {std::move(overflow), HotCopy::State::live, listed->id};
    }
  }
  return next;
}

Spread paused(Spread spread, bool has_had_grace) {
  if (has_had_grace)
    std::erase_if(spread, [](const HotCopy& copy) { return copy.state == HotCopy::State::going; });
  for (HotCopy& copy : spread) copy.state = HotCopy::State::going;
  return spread;
}

}  // namespace mcring
