#include "invariants.h"

#include <algorithm>

#include "base/text.h"
#include "board/keys.h"
#include "board/timing.h"

namespace mcring::sim {
namespace {

bool have_neighbouring_stages(const Board& first, const Board& second) {
  const auto only_ring = [](const Board& board) -> const RingConfig* {
    if (!uses_new_ring(board.stage)) return &board.from;
    return uses_old_ring(board.stage) ? nullptr : &board.newest_ring();
  };
  const auto admits = [](const Board& moving, const RingConfig& ring) {
    return (moving.stage == Stage::join && moving.from == ring) ||
           (moving.stage == Stage::leave && moving.to == ring);
  };
  const RingConfig* const one = only_ring(first);
  const RingConfig* const other = only_ring(second);
  if (one != nullptr) return other != nullptr ? *one == *other : admits(second, *one);
  if (other != nullptr) return admits(first, *other);
  return first.from == second.from && first.to == second.to &&
         std::abs(static_cast<int>(first.stage) - static_cast<int>(second.stage)) <= 1;
}

// Where one sends a backend's keys to a stand-in, the other must do just that, or hold them back.
bool respects_outages(const Board& board, const Board& other) {
  const Addresses members = other.members();
  return std::ranges::all_of(board.marks_of(board.members()), [&](const auto& entry) {
    const Mark* const mark = other.mark_of(entry.first);
    return !entry.second.is_down() || !members.contains(entry.first) ||
           (mark != nullptr && mark->id == entry.second.id);
  });
}

// What one reads, the other must delete.
bool lists_live_copies(const Board& board, const Board& other) {
  return std::ranges::all_of(board.spread, [&](const HotCopy& copy) {
    return copy.state != HotCopy::State::live || std::ranges::count(other.spread, copy.id, &HotCopy::id) == 1;
  });
}

}  // namespace

bool are_neighbours(const Board& first, const Board& second) {
  return have_neighbouring_stages(first, second) && respects_outages(first, second) &&
         respects_outages(second, first) && lists_live_copies(first, second) &&
         lists_live_copies(second, first);
}

void CopyWatch::before(Server& server, const Server::Command& command) {
  const std::string& verb = command.words[0];
  if (verb == "mg" && command.flag('u')) {
    if (const Server::Item* const item = server.find(command.words[1]))
      sources_[{command.sender, item->value}] = command.words[1];
  }
  if (verb != "ms" || (keys::is_reserved(command.words[1]) && !keys::is_stand_in(command.words[1]))) return;
  const std::string lock_name = keys::lock(sources_[{command.sender, command.data}]);
  const bool locked =
      network_.world.sabotage == Sabotage::no_lock || std::ranges::any_of(network_.servers, [&](Server& one) {
        const Server::Item* const lock = one.find(lock_name);
        return lock != nullptr && lock->writer == command.sender;
      });
  const bool late =
      network_.world.now() > command.decided + timing::grace - timing::licence - timing::overtime;
  if (!locked || late) history_.excuse(parse_number<std::uint64_t>(command.data).value());
}

}  // namespace mcring::sim
