// The board's copies of hot keys, in the form that requests need. It is immutable.
#pragma once

#include <bitset>
#include <functional>
#include <string>
#include <vector>

#include "board/spread.h"
#include "ring/ring.h"

namespace mcring {

struct SpreadKey {
  struct Copy {
    NodeId host;
    unsigned share;  // 0 unless it is live.
    std::uint64_t id;
    std::string name;
  };

  KeyId id;
  std::vector<Copy> copies;
};

class SpreadKeys {
 public:
  SpreadKeys() = default;
  SpreadKeys(const Spread& spread, const std::function<NodeId(const Address&)>& node_at);

  [[nodiscard]] bool empty() const { return keys_.empty(); }

  // Null if the key has no copies.
  [[nodiscard]] const SpreadKey* find(std::string_view key, Position position) const {
    return positions_[position % positions_.size()] ? search(key, position) : nullptr;
  }

 private:
  [[nodiscard]] const SpreadKey* search(std::string_view key, Position position) const;

  std::vector<SpreadKey> keys_;  // In order.
  std::bitset<4096> positions_;
};

}  // namespace mcring
