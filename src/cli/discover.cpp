#include "cli/discover.h"

#include <fmt/core.h>

#include "control/membership.h"

namespace mcring {

Result<RingConfig> discover(const PoolConfig& pool, const DnsConfig& dns) {
  log::set_style({.level = log::Level::error});
  asio::io_context io;
  RingConfig ring;
  Access unused;
  Membership membership(io, unused,
                        [&](const PoolConfig& found, bool /*follows_dns*/) { ring = found.ring; });
  membership.follow(pool, dns);
  while (membership.book().has_new_names() || !membership.is_settled()) io.run_one();
  for (const ServiceConfig& service : pool.services) {
    const NameBook::Entry& entry = membership.book().entries().at(question_of(service));
    if (entry.records.empty()) {
      return failure(fmt::format("cannot resolve {} ({}); check the name and 'nameservers'",
                                 service.address.host, entry.error));
    }
  }
  if (!membership.problem().empty()) return failure(membership.problem());
  return ring;
}

Result<RingConfig> ring_of(const PoolConfig& pool, const DnsConfig& dns) {
  return pool.services.empty() ? pool.ring : discover(pool, dns);
}

}  // namespace mcring
