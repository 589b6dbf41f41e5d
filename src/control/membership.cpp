#include "control/membership.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/asio/ip/udp.hpp>
#include <set>
#include <utility>

#include "base/log.h"
#include "control/dns_query.h"
#include "discovery/roster.h"
#include "net/endpoints.h"

namespace mcring {
namespace {

constexpr Duration patience_for_names = std::chrono::seconds(2);  // Enough to pass over one dead nameserver.
constexpr Duration between_revisions = std::chrono::milliseconds(100);

// Connecting a datagram socket only looks up the route.
std::optional<std::string> address_towards(asio::io_context& io, const Address& peer) {
  asio::ip::udp::socket socket(io);
  ErrorCode error;
  socket.connect({asio::ip::make_address(peer.host), peer.port}, error);
  const asio::ip::address own = error ? asio::ip::address() : socket.local_endpoint(error).address();
  return error ? std::nullopt : std::optional(own.to_string());
}

std::vector<std::string> labels_only_in(const RingConfig& ring, const RingConfig& other) {
  std::set<std::string> others;
  for (const BackendConfig& backend : other.backends) others.insert(label_of(backend.name, backend.address));
  std::vector<std::string> labels;
  for (const BackendConfig& backend : ring.backends) {
    std::string label = label_of(backend.name, backend.address);
    if (backend.address.kind != Address::Kind::host_name && !others.contains(label))
      labels.push_back(std::move(label));
  }
  return labels;
}

void log_change(const std::string& heading, const RingConfig& before, const RingConfig& after) {
  if (const auto added = labels_only_in(after, before); !added.empty())
    log::info(heading + fmt::format("dns: adds {}", fmt::join(added, ", ")));
  if (const auto removed = labels_only_in(before, after); !removed.empty())
    log::info(heading + fmt::format("dns: removes {}", fmt::join(removed, ", ")));
}

}  // namespace

void Membership::follow(const PoolConfig& file, const DnsConfig& dns) {
  file_ = file;
  nameservers_ = dns.nameservers;
  queries_.clear();
  book_.follow(file_, dns.refresh, Clock::now());
  published_.reset();
  is_outdated_ = true;
  revises_at_ = long_ago;
  run();
}

void Membership::run() {
  const TimePoint now = Clock::now();
  while (queries_.size() < max_queries) {
    const std::optional<Question> question = book_.take_due(now);
    if (!question) break;
    ask(*question, now);
  }
  const TimePoint revise_at = std::max(revises_at_, book_.has_new_names() ? patience_ends_ : long_ago);
  if (is_outdated_ && now >= revise_at) revise();
  const TimePoint next =
      std::min(queries_.size() < max_queries ? book_.next_due() : never, is_outdated_ ? revise_at : never);
  if (next == never) return;
  timer_.expires_at(next);
  timer_.async_wait([this](ErrorCode cancelled) {
    if (!cancelled) run();
  });
}

void Membership::ask(const Question& question, TimePoint now) {
  const NameBook::Entry& entry = book_.entries().at(question);
  if (entry.is_new) patience_ends_ = now + patience_for_names;
  std::shared_ptr<DnsQuery>& query = queries_[question];
  query = std::make_shared<DnsQuery>(
      io_, [this, question](Finding finding) { note(question, std::move(finding)); });
  query->start(question, nameservers_, entry.records);
}

void Membership::note(const Question& question, Finding finding) {
  queries_.erase(question);
  if (const auto known = book_.entries().find(question); known != book_.entries().end()) {
    const NameBook::Entry& before = known->second;
    log::debug(fmt::format("dns: {} has {} records", question.name, finding.records.size()));
    if (finding.error.empty() && !before.error.empty())
      log::info(heading_of(file_) + fmt::format("dns: {} resolves", question.name));
    if (!finding.error.empty() && before.error.empty()) {
      log::warning(heading_of(file_) +
                   fmt::format("dns: cannot resolve {} ({}); {}", question.name, finding.error,
                               before.records.empty() ? "trying on" : "keeping its last records"));
    }
  }
  is_outdated_ = book_.note(question, std::move(finding), Clock::now()) || is_outdated_;
  run();
}

void Membership::revise() {
  is_outdated_ = false;
  Roster roster = roster_of(file_, book_, [this](const Address& peer) { return address_towards(io_, peer); });
  if (file_.security.backend_tls) access_.add_host_names(std::move(roster.host_names));
  access_.trust.set_disowned(std::move(roster.disowned));
  if (std::exchange(problem_, roster.problem) != roster.problem && !problem_.empty())
    log::warning(heading_of(file_) + "dns: " + problem_);
  if (!published_ || (roster.fits && roster.ring != *published_)) {
    if (published_) log_change(heading_of(file_), *published_, roster.ring);
    PoolConfig pool = file_;
    const bool follows_dns = std::exchange(published_, roster.ring).has_value();
    access_.trust.add(addresses_of(roster.ring), pool.handoff.allow_neighbours, pool.handoff.allow);
    pool.ring = std::move(roster.ring);
    publish_(pool, follows_dns);
  }
  revises_at_ = Clock::now() + between_revisions;
}

}  // namespace mcring
