#include "handoff/clean.h"

#include <algorithm>
#include <utility>

#include "board/gains.h"

namespace mcring {

Clean::Clean(Surroundings& surroundings, Messenger& messenger, const Task& task)
    : Scan(surroundings, task, gaining_backends(task.record->board.from, task.record->board.newest_ring()),
           &Route::to),
      messenger_(messenger),
      eraser_(messenger) {}

TimePoint Clean::work(Dump& dump, TimePoint /*now*/, const HandoffConfig& /*config*/) {
  if (eraser_.run(node().address, dump) == Eraser::Outcome::failed) {
    note_failure();
    dump.drop_items();
  }
  return never;
}

void Clean::do_without(Dump::Outcome outcome, const std::string& reason, TimePoint now,
                       const HandoffConfig& config) {
  if (outcome != Dump::Outcome::denied) return put_off_backend("cannot be cleaned: " + reason, now);
  if (!flush_) {
    if (owns_keys_now() && !config.flush_if_no_dump) {
      return put_off_backend(
          "refuses dumps, so it cannot be cleaned; allow them, or set handoff.flush_if_no_dump to empty it",
          now);
    }
    flush_ = messenger_.send(node().address, {flush_request()});
  }
  if (flush_->contact == Contact::pending) return;
  const std::shared_ptr<const Response> flushed = std::exchange(flush_, nullptr);
  if (flushed->contact != Contact::answered)
    return put_off_backend("cannot be cleaned: " + flushed->error, now);
  if (flushed->answers.front().is(ReplyKind::ok)) return finish_backend();
  put_off_backend("refuses both dumps and flush_all, so it cannot be cleaned; allow one of them", now);
}

bool Clean::owns_keys_now() const {
  const Board& board = task().record->board;
  return std::ranges::any_of(board.from.backends, [&](const BackendConfig& backend) {
    return backend.weight > 0 && server_of(board.aliases, backend.address) == node().address;
  });
}

}  // namespace mcring
