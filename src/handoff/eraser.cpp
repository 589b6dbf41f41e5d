#include "handoff/eraser.h"

#include <algorithm>

namespace mcring {
namespace {

constexpr std::size_t batch_size = 200;

}  // namespace

Eraser::Outcome Eraser::run(const Address& backend, const NextKey& next_key) {
  for (;;) {
    if (response_) {
      if (response_->contact == Contact::pending) return Outcome::working;
      const std::shared_ptr<const Response> response = std::exchange(response_, nullptr);
      if (response->contact != Contact::answered || !std::ranges::all_of(response->answers, &Answer::is_gone))
        return Outcome::failed;
    }
    std::vector<OwnRequest> deletes;
    while (deletes.size() < batch_size) {
      const std::optional<std::string> key = next_key();
      if (!key) break;
      deletes.push_back(meta_request(Command::meta_delete, *key));
    }
    if (deletes.empty()) return Outcome::done;
    response_ = messenger_.send(backend, deletes);
  }
}

Eraser::Outcome Eraser::run(const Address& backend, Dump& dump) {
  return run(backend, [&] { return dump.has_items() ? std::optional(dump.take_item().key) : std::nullopt; });
}

}  // namespace mcring
