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

}  // namespace

Page text_page(unsigned code, std::string_view text) {
  return {code, "text/plain; charset=utf-8", std::string(text) + "\n"};
}

void render_page(std::string_view target, Service& service, const std::function<void(Page)>& respond) {
  const Status& status = service.status();
  const std::string_view path = target.substr(0, target.find('?'));
  if (path == "/") return respond({200, "text/html; charset=utf-8", std::string(status_page)});
  if (path == "/live") return respond(text_page(200, "live"));
  if (path == "/ready") return respond(status.serving ? text_page(200, "ready") : text_page(503, "stopping"));
  if (path == "/metrics") {
    return service.take_census([&status, respond](const Holdings& holdings) {
      respond({200, "text/plain; version=0.0.4; charset=utf-8", metrics_text(status, holdings)});
    });
  }
  if (target == "/status?full") {
    return service.take_census([&status, respond](const Holdings& holdings) {
      respond({200, json_type, status_json(status, &holdings)});
    });
  }
  if (path == "/status") return respond({200, json_type, status_json(status, nullptr)});
  respond(text_page(404, "not found; try /, /metrics, /status, /ready or /live"));
}

}  // namespace mcring
