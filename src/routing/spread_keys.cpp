#include "routing/spread_keys.h"

#include <algorithm>

#include "board/keys.h"

namespace mcring {

SpreadKeys::SpreadKeys(const Spread& spread, const std::function<NodeId(const Address&)>& node_at) {
  for (const auto& [overflow, state, id] : spread) {
    auto key = std::ranges::lower_bound(keys_, overflow.key, {}, &SpreadKey::id);
    if (key == keys_.end() || key->id != overflow.key) key = keys_.insert(key, {overflow.key});
    key->copies.push_back(
        {node_at(overflow.host), state == HotCopy::State::live ? overflow.share : 0, id, keys::hot_copy(id)});
    positions_[overflow.key.position % positions_.size()] = true;
  }
}

const SpreadKey* SpreadKeys::search(std::string_view key, Position position) const {
  const KeyId id(position, key);
  const auto found = std::ranges::lower_bound(keys_, id, {}, &SpreadKey::id);
  return found != keys_.end() && found->id == id ? &*found : nullptr;
}

}  // namespace mcring
