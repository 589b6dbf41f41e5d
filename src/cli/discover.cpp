#include "cli/discover.h"

#include <fmt/core.h>

#include "control/membership.h"

namespace mcring {

Result<RingConfig> discover(const Config& config) {
  log::set_style({.level = log::Level::error});
  asio::io_context io;
  RingConfig ring;
  Trust unused;
  Membership membership(io, unused, [&](const PoolConfig& pool) { ring = pool.ring; });
  membership.follow(config);
  while (membership.book().has_new_names() || !membership.is_settled()) io.run_one();
  for (const ServiceConfig& service : config.pool.services) {
    const NameBook::Entry& entry = membership.book().entries().at(question_of(service));
    if (entry.records.empty()) {
      return Error{fmt::format("cannot resolve {} ({}); check the name and 'nameservers'",
                               service.address.host, entry.error)};
    }
  }
  if (!membership.problem().empty()) return Error{membership.problem()};
  return ring;
}

Result<RingConfig> ring_of(const Config& config) {
  return config.pool.services.empty() ? config.pool.ring : discover(config);
}

}  // namespace mcring
