#include "handoff/balancer.h"

#include <fmt/core.h>
#include <algorithm>

#include "board/keys.h"
#include "board/timing.h"

namespace mcring {
namespace {

// Each append copies all that is there, so a large fleet needs several.
constexpr std::size_t max_mailboxes = 8;
constexpr std::size_t max_fleet_keys = 4 * Sketch::max_keys;
// A new board costs every proxy a fetch, so a short burst does not get one.
constexpr unsigned runs_before_change = 3;
constexpr Duration barring_time = std::chrono::minutes(1);

template <typename Thing>
void add_barred(std::map<Thing, TimePoint>& barred, TimePoint now, std::set<Thing>& things) {
  std::erase_if(barred, [&](const auto& entry) { return entry.second <= now; });
  for (const auto& [thing, until] : barred) things.insert(thing);
}

std::vector<Address> mailboxes_of(const Record& record) {
  const auto count = static_cast<std::ptrdiff_t>(std::min(record.licensors.size(), max_mailboxes));
  return {record.licensors.begin(), std::next(record.licensors.begin(), count)};
}

void blend(Heat& average, const Heat& latest, double weight, std::size_t max_keys) {
  average.scale(1 - weight);
  average.add(latest, weight);
  average.keep_hottest(max_keys);
  average.complaints.clear();
}

}  // namespace

void Balancer::run(TimePoint now, const Situation& situation) {
  const Duration elapsed = now - std::exchange(ran_at_, now);
  Heat heat;
  for (Sketch* const sketch : sketches_) heat.add(sketch->harvest(elapsed));
  heat.keep_hottest(Sketch::max_keys);
  blend(own_, heat, 0.5, Sketch::max_keys);

  const bool takes_part = situation.record && situation.bound;
  if (takes_part && situation.drives) {
    heat.add(collect_post(situation));
    hear(heat.complaints, situation.record->board);
    blend(fleet_, heat, 0.25, max_fleet_keys);
  } else {
    if (takes_part && !heat.empty()) post(heat, *situation.record);
    post_.clear();
    fleet_ = {};
  }
  revise(situation);
}

void Balancer::post(const Heat& heat, const Record& record) {
  const std::vector<Address> mailboxes = mailboxes_of(record);
  if (mailboxes.empty()) return;
  static_cast<void>(messenger_.send(
      mailboxes[random_() % mailboxes.size()],
      {meta_request(Command::meta_set, keys::heat, fmt::format(" ME T{}", timing::lease.count()),
                    Bytes::constant(crlf)),
       meta_request(Command::meta_set, keys::heat, " MA", Bytes::join({encode_heat(heat), crlf}))}));
}

// Returns what it had asked for, and asks again.
Heat Balancer::collect_post(const Situation& situation) {
  Heat heat;
  std::erase_if(post_, [&](const std::shared_ptr<const Response>& response) {
    if (response->contact == Contact::answered)
      heat.add(
          decode_heat(MetaReply(response->answers.front().bytes, keys::heat).value(), *situation.placement));
    return response->contact != Contact::pending;
  });
  if (situation.is_alone) return heat;
  for (const Address& mailbox : mailboxes_of(*situation.record)) {
    post_.push_back(messenger_.send(mailbox, {meta_request(Command::meta_get, keys::heat, " v"),
                                              meta_request(Command::meta_delete, keys::heat)}));
  }
  return heat;
}

void Balancer::hear(const std::set<Complaint>& complaints, const Board& board) {
  for (const auto& [overflow, state, id] : board.spread) {
    if (complaints.contains({id, Complaint::Kind::out_of_reach}))
      barred_hosts_[overflow.host] = ran_at_ + barring_time;
    if (complaints.contains({id, Complaint::Kind::useless}))
      barred_keys_[overflow.key] = ran_at_ + barring_time;
  }
}

void Balancer::revise(const Situation& situation) {
  const RecordPtr record = situation.drives ? situation.record : nullptr;
  if (std::exchange(revised_, record) != record) runs_wanting_change_ = 0;
  overflows_.reset();
  if (!record || (fleet_.empty() && record->board.spread.empty())) return;
  LoadBound bound{situation.bound.value_or(1), worth_, situation.silent};
  add_barred(barred_hosts_, ran_at_, bound.silent);
  add_barred(barred_keys_, ran_at_, bound.unfit);
  std::optional<Overflows> wanted = bound.revise(record->board, *situation.placement, fleet_);
  runs_wanting_change_ = wanted ? runs_wanting_change_ + 1 : 0;
  if (runs_wanting_change_ >= runs_before_change) overflows_ = std::move(wanted);
}

}  // namespace mcring
