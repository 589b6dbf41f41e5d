#include "config/overrides.h"

#include <fmt/core.h>

#include "base/printable.h"
#include "config/backend_list.h"
#include "config/values.h"

namespace mcring {
namespace {

Error bad_option(std::string_view option, std::string_view text, const Error& error) {
  return {fmt::format("{} is not valid for {}: {}", quote(text), option, printable(error.message))};
}

}  // namespace

Result<Config> with_overrides(Config config, const Overrides& overrides) {
  for (const std::string& text : overrides.backends) {
    const auto address = parse_memcached_address(text);
    if (!address) return bad_option("--backend", text, address.error());
    config.pool.ring.backends.push_back({text, *address});
  }
  if (!overrides.backends.empty()) {
    if (const auto fault = check_backends(config.pool.ring, config.pool.handoff.enabled))
      return Error{"--backend: " + fault->message};
  }
  if (!overrides.listen.empty()) config.process.listen.clear();
  for (const std::string& text : overrides.listen) {
    const auto address = parse_memcached_address(text);
    if (!address) return bad_option("--listen", text, address.error());
    config.process.listen.push_back(*address);
  }
  if (!overrides.admin.empty()) {
    const auto admin = parse_admin(overrides.admin);
    if (!admin) return bad_option("--admin", overrides.admin, admin.error());
    config.process.admin = *admin;
  }
  if (!overrides.threads.empty()) {
    const auto threads = parse_count(overrides.threads, max_threads);
    if (!threads) return bad_option("--threads", overrides.threads, threads.error());
    config.process.threads = *threads;
  }
  return config;
}

}  // namespace mcring
