#include "discovery/name_book.h"

#include <algorithm>

namespace mcring {
namespace {

constexpr Duration first_retry = std::chrono::seconds(1);
constexpr Duration longest_target_life = std::chrono::minutes(1);

}  // namespace

Question question_of(const ServiceConfig& service) {
  return {service.kind == ServiceConfig::Kind::srv ? Question::Type::srv : Question::Type::address,
          service.address.host};
}

// The final dot keeps the search domains out.
Question question_of_target(const Address& target) {
  return {Question::Type::address, target.host + "."};
}

void NameBook::follow(const PoolConfig& file, Duration refresh, TimePoint now) {
  refresh_ = refresh;
  listed_.clear();
  for (const BackendConfig& backend : file.ring.backends) {
    if (backend.address.kind == Address::Kind::host_name)
      listed_.insert({Question::Type::address, backend.address.host});
  }
  for (const ServiceConfig& service : file.services) listed_.insert(question_of(service));
  revise_names();
  // Whoever edits the file may have edited DNS too.
  for (auto& [question, entry] : entries_) schedule(question, entry, now);
}

void NameBook::revise_names() {
  std::set<Question> needed = listed_;
  for (const auto& [question, entry] : entries_) {
    if (question.type != Question::Type::srv || !listed_.contains(question)) continue;
    for (const Address& target : entry.records) {
      if (target.kind == Address::Kind::host_name) needed.insert(question_of_target(target));
    }
  }
  std::erase_if(entries_, [&](const auto& entry) { return !needed.contains(entry.first); });
  std::erase_if(schedule_, [&](const auto& due) { return !needed.contains(due.second); });
  new_names_ = 0;
  for (const Question& question : needed) {
    const auto [entry, added] = entries_.try_emplace(question);
    if (added) schedule(question, entry->second, long_ago);
    entry->second.is_listed = listed_.contains(question);
    new_names_ += entry->second.is_new ? 1U : 0U;
  }
}

void NameBook::schedule(const Question& question, Entry& entry, TimePoint due) {
  schedule_.erase({std::exchange(entry.due, due), question});
  if (due != never) schedule_.emplace(due, question);
}

std::optional<Question> NameBook::take_due(TimePoint now) {
  if (next_due() > now) return std::nullopt;
  Question question = schedule_.begin()->second;
  schedule(question, entries_.at(question), never);
  return question;
}

bool NameBook::note(const Question& question, Finding finding, TimePoint now) {
  const auto known = entries_.find(question);
  if (known == entries_.end()) return false;
  Entry& entry = known->second;
  std::vector<Address>& records = finding.records;
  std::ranges::sort(records);
  records.erase(std::ranges::unique(records).begin(), records.end());
  ++lookups_;
  failures_ += records.empty() ? 1U : 0U;

  const bool was_new = std::exchange(entry.is_new, false);
  new_names_ -= was_new ? 1U : 0U;
  const bool differs = !records.empty() && records != entry.records;
  if (differs) entry.records = records;
  const bool denial_differs = std::exchange(entry.is_denied, finding.is_denial) != finding.is_denial;
  entry.error = finding.error;
  schedule(question, entry, now + rest_after(entry, finding));
  if (differs && question.type == Question::Type::srv) revise_names();
  return was_new || differs || denial_differs;
}

// Each proxy of a fleet asks for every target, so those are not asked for more often than they can change.
Duration NameBook::rest_after(const Entry& entry, const Finding& finding) const {
  if (entry.records.empty()) return std::min(refresh_, first_retry);
  return entry.is_listed ? refresh_
                         : std::max(refresh_, std::min<Duration>(finding.ttl, longest_target_life));
}

}  // namespace mcring
