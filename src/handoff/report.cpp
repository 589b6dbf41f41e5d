#include "handoff/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/log.h"

namespace mcring {
namespace {

constexpr std::string_view no_board = "too few backends show the board, so reads miss and writes fail";

std::string label_in(const Board& board, const Address& backend) {
  for (const RingConfig* const ring : {&board.newest_ring(), &board.from}) {
    const auto listed = std::ranges::find(ring->backends, backend, &BackendConfig::address);
    if (listed != ring->backends.end()) return label_of(listed->name, backend);
  }
  return backend.to_string();
}

void log_new_marks(const Marks& before, const Board& board) {
  constexpr std::array<std::string_view, 3> news{"is failing, so its keys miss for a moment",
                                                 "is down, and the others stand in for it",
                                                 "is back, and is being rid of old values"};
  for (const auto& [backend, mark] : board.marks) {
    if (const auto old = before.find(backend); old != before.end() && old->second.state == mark.state)
      continue;
    log::warning(fmt::format("failover: backend {} {}", label_in(board, backend),
                             news[std::to_underlying(mark.state)]));
  }
  const Addresses members = before.empty() ? Addresses{} : board.members();
  for (const auto& [backend, mark] : before) {
    if (members.contains(backend) && board.mark_of(backend) == nullptr)
      log::info(fmt::format("failover: backend {} is in use again", label_in(board, backend)));
  }
}

void log_new_board(const HandoffReport& before, const HandoffReport& after) {
  const Board& board = after.record->board;
  const Marks no_marks;
  const Marks& old_marks = before.record ? before.record->board.marks : no_marks;
  log_new_marks(old_marks, board);
  if (before.record && before.record->board.stage == board.stage && old_marks != board.marks) return;
  if (board.to) return log::info(fmt::format("handoff: {}, board {}", name_of(board.stage), board.version));
  if (before.record && !before.record->board.to && before.record->board.spread != board.spread) {
    const std::size_t keys = spread_key_count(board.spread);
    if (keys == spread_key_count(before.record->board.spread)) return;
    return log::info(
        fmt::format("bounded load: hot keys that are spread: {}, board {}", keys, board.version));
  }
  if (!before.record || !before.record->board.to) {
    return log::info(
        fmt::format("routing by board {}: {} backends", board.version, board.from.backends.size()));
  }
  if (before.record->board.to != board.from) return log::info("handoff: called off before any key moved");
  const std::vector<std::string>& left = after.released;
  log::info(fmt::format("handoff: done, board {}{}{}", board.version,
                        left.empty() ? "" : "; these can be switched off: ", fmt::join(left, ", ")));
}

}  // namespace

std::string_view HandoffReport::state() const {
  if (!plain_because.empty()) return "plain";
  return record ? name_of(record->board.stage) : "starting";
}

std::string_view HandoffReport::problem() const {
  if (!plain_because.empty()) return plain_because;
  return progress.problem.empty() && lapsed ? no_board : progress.problem;
}

double HandoffReport::fraction_done() const {
  if (!record || !record->board.to) return 0;
  // Where each stage begins, and the last ends. The sweep takes most of a handoff that is worth watching.
  constexpr std::array<double, stage_names.size() + 1> marks{0, 0.02, 0.1, 0.15, 0.2, 0.9, 0.95, 1};
  const auto stage = static_cast<std::size_t>(record->board.stage);
  const bool scans = record->board.stage == Stage::clean || record->board.stage == Stage::drain;
  return std::lerp(marks[stage], marks[stage + 1],
                   scans ? static_cast<double>(progress.percent_scanned) / 100 : 0);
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

std::vector<std::string> released_between(const HandoffReport& before, const HandoffReport& after) {
  if (!before.record || !after.record || after.record->board.to) return {};
  if (!before.record->board.to)
    return before.record->board.from == after.record->board.from ? before.released
                                                                 : std::vector<std::string>{};
  return before.record->board.to == after.record->board.from ? before.leaving() : std::vector<std::string>{};
}

void HandoffLog::add(const HandoffReport& report) {
  const HandoffReport before = std::exchange(last_, report);
  if (report.plain_because != before.plain_because && !report.plain_because.empty()) {
    log::warning("routing by the file alone, so a pool change is cold and can bring back old values: " +
                 report.plain_because);
  }
  if (report.record && report.record != before.record) log_new_board(before, report);
  if (report.lapsed && !before.lapsed) log::warning(no_board);
  if (before.lapsed && !report.lapsed && report.record) log::info("the board can be read again");

  const Progress& progress = report.progress;
  if (report.record != before.record || report.generation != before.generation) held_by_ = problem_ = "";
  if (!progress.held_by.empty() && std::exchange(held_by_, progress.held_by) != progress.held_by) {
    log::info(fmt::format("handoff: held back by {}, whose file has the present ring", held_by_));
  }
  if (!progress.problem.empty() && std::exchange(problem_, progress.problem) != progress.problem) {
    log::warning("handoff: " + problem_);
  }
  if (report.driving && report.state() == name_of(Stage::drain) &&
      progress.backends_left < before.progress.backends_left) {
    log::info(fmt::format("handoff: {} keys moved, {} backends left to sweep", progress.keys_swept,
                          progress.backends_left));
  }
}

}  // namespace mcring
