#include "admin/hot_keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "base/printable.h"

namespace mcring {
namespace {

constexpr std::size_t max_listed = 10;
constexpr double least_rate = 10;
constexpr double least_share = 0.005;

std::string tag_of(const KeyId& id) {
  static const std::string secret = fmt::format("{} {}", std::random_device()(), std::random_device()());
  return fmt::format("{:06x}", digest(fmt::format("{} {}", secret, id.digest))[0] >> 40U);
}

Json describe_copies(const Board& board, const KeyId& key) {
  Json copies = Json::array();
  for (const auto& [overflow, state, id] : board.spread) {
    if (overflow.key != key || state != HotCopy::State::live) continue;
    const BackendConfig& host = board.from.backends[index_of(board.from, overflow.host)];
    copies.push_back(
        {{"backend", host.name}, {"share", static_cast<double>(overflow.share) / Overflow::whole}});
  }
  return copies;
}

}  // namespace

Json describe_hot_keys(const PoolStatus& pool, bool with_names) {
  const Heat& heat = pool.heat;
  std::vector<std::pair<KeyId, KeyHeat>> keys(heat.keys.begin(), heat.keys.end());
  std::erase_if(keys, [&](const auto& key) {
    return key.second.name.empty() ||
           key.second.requests() < std::max(least_rate, least_share * heat.requests);
  });
  std::ranges::sort(keys, std::greater(), [](const auto& key) { return key.second.requests(); });
  keys.resize(std::min(keys.size(), max_listed));

  const Placement& placement = *pool.wish.placement;
  const RecordPtr& record = pool.handoff.record;
  Json list = Json::array();
  for (const auto& [id, key] : keys) {
    list.push_back({{"key", with_names ? Json(printable(key.name)) : Json()},
                    {"tag", tag_of(id)},
                    {"reads_per_second", std::llround(key.reads)},
                    {"writes_per_second", std::llround(key.writes)},
                    {"share", std::round(1e4 * key.requests() / heat.requests) / 1e4},
                    {"owner", placement.node(placement.owner(placement.position(key.name))).name},
                    {"copies", record ? describe_copies(record->board, id) : Json::array()}});
  }
  return list;
}

}  // namespace mcring
