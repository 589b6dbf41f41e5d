#include "handoff/report.h"

#include <fmt/format.h>

#include "base/log.h"

namespace mcring {
namespace {

void log_new_board(const HandoffReport& before, const HandoffReport& after) {
  const Board& board = after.record->board;
  if (board.to) return log::info(fmt::format("handoff: {}, board {}", name_of(board.stage), board.version));
  if (!before.record || !before.record->board.to) {
    return log::info(
        fmt::format("routing by board {}: {} backends", board.version, board.from.backends.size()));
  }
  if (before.record->board.to != board.from) return log::info("handoff: called off before any key moved");
  const std::vector<std::string> left = before.leaving();
  log::info(fmt::format("handoff: done, board {}{}{}", board.version,
                        left.empty() ? "" : "; these can be switched off: ", fmt::join(left, ", ")));
}

void log_progress(const Progress& before, const HandoffReport& after) {
  const Progress& progress = after.progress;
  if (progress.held_by != before.held_by && !progress.held_by.empty()) {
    log::info(fmt::format("handoff: held back by {}, whose file has the present ring", progress.held_by));
  }
  if (progress.problem != before.problem && !progress.problem.empty())
    log::warning("handoff: " + progress.problem);
  if (after.driving && progress.backends_left < before.backends_left &&
      progress.keys_swept > before.keys_swept) {
    log::info(fmt::format("handoff: {} keys moved, {} backends left to sweep", progress.keys_swept,
                          progress.backends_left));
  }
}

}  // namespace

std::string_view HandoffReport::state() const {
  if (!plain_because.empty()) return "plain";
  return record ? name_of(record->board.stage) : "starting";
}

std::vector<std::string> HandoffReport::leaving() const {
  std::vector<std::string> names;
  if (!record || !record->board.to) return names;
  const Board& board = record->board;
  Addresses staying;
  for (const BackendConfig& backend : board.to->backends)
    staying.insert(server_of(board.aliases, backend.address));
  for (const BackendConfig& backend : board.from.backends) {
    if (!staying.contains(server_of(board.aliases, backend.address)))
      names.push_back(label_of(backend.name, backend.address));
  }
  return names;
}

void log_changes(const HandoffReport& before, const HandoffReport& after) {
  if (after.plain_because != before.plain_because && !after.plain_because.empty()) {
    log::warning("routing by the file alone, so a pool change is cold and can bring back old values: " +
                 after.plain_because);
  }
  if (after.record && after.record != before.record) log_new_board(before, after);
  if (after.record && before.record && after.licensed != before.licensed) {
    if (after.licensed) log::info("the board can be read again");
    if (!after.licensed) log::warning("no backend shows the board, so reads miss and writes fail");
  }
  log_progress(before.progress, after);
}

}  // namespace mcring
