#include "admin/pages.h"

#include "admin/metrics.h"
#include "admin/status_json.h"

namespace mcring {
namespace {

// The build puts status_page.html in quotes.
constexpr std::string_view status_page =
#include "status_page.inc"
    ;

constexpr std::string_view json_type = "application/json";

using Respond = std::function<void(Page)>;

// The values that mcring takes need no decoding.
std::optional<std::string> find_parameter(std::string_view target, std::string_view name) {
  const std::string query =
      "&" + std::string(target.substr(std::min(target.find('?'), target.size() - 1) + 1)) + "&";
  if (query.contains("&" + std::string(name) + "&")) return "";
  const std::size_t start = query.find("&" + std::string(name) + "=");
  if (start == std::string::npos) return std::nullopt;
  const std::size_t value = start + name.size() + 2;
  return query.substr(value, query.find('&', value) - value);
}

void render_metrics(Service& service, const Respond& respond) {
  struct Gathering {
    std::size_t pools_left;
    Holdings holdings;
  };
  const Status& status = service.status();
  const auto gathering = std::make_shared<Gathering>(Gathering{status.pools.size()});
  for (std::size_t pool = 0; pool < status.pools.size(); ++pool) {
    service.pool(pool).take_census([&status, respond, gathering](const Holdings& holdings) {
      gathering->holdings.insert(holdings.begin(), holdings.end());
      if (--gathering->pools_left == 0)
        respond({200, "text/plain; version=0.0.4; charset=utf-8", metrics_text(status, gathering->holdings)});
    });
  }
}

void render_status(std::string_view target, bool is_local, Service& service, const Respond& respond) {
  const Status& status = service.status();
  const std::optional<std::string> name = find_parameter(target, "pool");
  const auto pool = name ? std::ranges::find(status.pools, *name, &PoolStatus::name) : status.pools.begin();
  if (pool == status.pools.end()) return respond(text_page(404, "there is no such pool"));
  const PoolStatus* const chosen = name ? *pool : nullptr;
  if (!find_parameter(target, "full"))
    return respond({200, json_type, status_json(status, chosen, nullptr, is_local)});
  service.pool(static_cast<std::size_t>(pool - status.pools.begin()))
      .take_census([&status, chosen, is_local, respond](const Holdings& holdings) {
        respond({200, json_type, status_json(status, chosen, &holdings, is_local)});
      });
}

}  // namespace

Page text_page(unsigned code, std::string_view text) {
  return {code, "text/plain; charset=utf-8", std::string(text) + "\n"};
}

void render_page(std::string_view target, bool is_local, Service& service,
                 const std::function<void(Page)>& respond) {
  const Status& status = service.status();
  const std::string_view path = target.substr(0, target.find('?'));
  if (path == "/") return respond({200, "text/html; charset=utf-8", std::string(status_page)});
  if (path == "/live") return respond(text_page(200, "live"));
  if (path == "/ready") return respond(status.serving ? text_page(200, "ready") : text_page(503, "stopping"));
  if (path == "/metrics") return render_metrics(service, respond);
  if (path == "/status") return render_status(target, is_local, service, respond);
  respond(text_page(404, "not found; try /, /metrics, /status, /ready or /live"));
}

}  // namespace mcring
