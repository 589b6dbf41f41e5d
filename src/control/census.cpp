#include "control/census.h"

#include <utility>

namespace mcring {
namespace {

// However often the admin port is asked, the backends are not.
constexpr Duration shelf_life = std::chrono::milliseconds(900);

}  // namespace

TimePoint Census::run(TimePoint now, const std::function<Addresses()>& backends) {
  if (waiting_.empty()) return never;
  if (asked_.empty() && now >= outdated_at_) {
    for (const Address& backend : backends()) {
      inquiry_.add(asked_.size(), messenger_.send(backend, {stats_request()}));
      asked_.push_back(backend);
    }
  }
  if (now < inquiry_.ends()) return inquiry_.ends();
  if (!asked_.empty()) {
    read_answers();
    outdated_at_ = now + shelf_life;
  }
  for (const Done& done : std::exchange(waiting_, {})) done(holdings_);
  return never;
}

void Census::read_answers() {
  holdings_.clear();
  for (const auto& [index, response] : inquiry_.parts()) {
    if (response->contact != Contact::answered) continue;
    const std::string_view stats = response->answers.front().bytes.view;
    const auto items = find_stat(stats, "curr_items");
    const auto bytes = find_stat(stats, "bytes");
    if (items && bytes)
      holdings_[asked_[index]] = {*items, *bytes, find_stat(stats, "limit_maxbytes").value_or(0)};
  }
  inquiry_ = {};
  asked_.clear();
}

}  // namespace mcring
