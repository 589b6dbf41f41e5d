#include "cli/running_proxy.h"

#include <fmt/core.h>

#include "admin/admin_client.h"
#include "base/printable.h"
#include "config/loader.h"

namespace mcring {
namespace {

Result<Json> fetch_status(const Result<Address>& admin, std::string_view target) {
  const Result<std::string> text = admin ? fetch_page(*admin, target) : std::unexpected(admin.error());
  if (!text) return std::unexpected(text.error());
  Json status = Json::parse(*text, nullptr, false);
  if (!status.contains("handoff"))
    return failure(admin->to_string() + " is not mcring's admin port; name that with --admin");
  return status;
}

}  // namespace

Result<Address> admin_of(const Invocation& invocation) {
  // The other options can make sense only together with a file, which is not always read.
  Overrides given = invocation.overrides;
  std::erase_if(given, [](const auto& entry) { return entry.first != "admin"; });
  const bool needs_file = given.empty() && !invocation.path.empty();
  const Result<Config> config =
      needs_file ? load_config(invocation.path, invocation.overrides) : load_config("", given);
  if (!config && !needs_file) return std::unexpected(config.error());
  if (!config)
    return failure(config.error().message + ". To ask the proxy all the same, name its port with --admin",
                   config.error().is_misuse);
  if (!config->process.admin) return failure("the admin port is off; set 'admin' to an address");
  return *config->process.admin;
}

Result<std::vector<Json>> fetch_pools(const Result<Address>& admin, const std::string& query) {
  Result<Json> first = fetch_status(admin, "/status?" + query + "pool=default");
  if (!first) return std::unexpected(first.error());
  std::vector<Json> pools(1, *first);
  for (const std::string name : first->at("pools")) {
    if (name == default_pool) continue;
    Result<Json> next = fetch_status(admin, fmt::format("/status?{}pool={}", query, name));
    if (!next) return std::unexpected(next.error());
    pools.push_back(std::move(*next));
  }
  return pools;
}

std::string words(const Json& text) {
  return text.is_null() ? "" : printable(text.get<std::string>());
}

std::string stage_of(const Json& handoff) {
  std::string state = words(handoff.at("state"));
  if (!handoff.at("active").get<bool>() || state == "starting") return state;
  if (state == "stable") return "waiting";
  return state == "drain"
             ? fmt::format("drain, {} keys swept", handoff.at("keys_moved").at("by_sweep").dump())
             : state;
}

std::vector<std::string> problems_of(const Json& status) {
  std::vector<std::string> lines;
  for (const Json& problem : status.at("problems")) lines.push_back(words(problem));
  if (const Json& keeper = status.at("handoff").at("held_by"); !keeper.is_null())
    lines.push_back("Held back by a proxy that has the present ring: " + words(keeper));
  return lines;
}

}  // namespace mcring
