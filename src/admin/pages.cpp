#include "admin/pages.h"

#include <nlohmann/json.hpp>

#include "base/memory.h"
#include "base/version.h"

namespace mcring {
namespace {

using Json = nlohmann::ordered_json;

std::string_view name_of(Health::State state) {
  if (state == Health::State::connecting) return "connecting";
  return state == Health::State::up ? "up" : "down";
}

Json text_or_null(std::string_view text) {
  return text.empty() ? Json() : Json(text);
}

Json describe_handoff(const Status& status) {
  const HandoffReport& handoff = status.handoff;
  const Progress& progress = handoff.progress;
  return {{"active", handoff.generation != status.file.generation || handoff.active()},
          {"state", handoff.state()},
          {"board", handoff.record ? Json(handoff.record->board.version) : Json()},
          {"driver", text_or_null(handoff.driver)},
          {"held_by", text_or_null(progress.held_by)},
          {"problem", text_or_null(handoff.problem())},
          {"leaving", handoff.leaving()},
          {"backends_left", progress.backends_left},
          {"keys_moved", {{"by_sweep", progress.keys_swept}, {"by_requests", status.moved_keys->load()}}}};
}

Json describe_backends(const Status& status) {
  Json backends = Json::array();
  const RecordPtr& board = status.handoff.record;
  for (NodeId id = 0; id < status.file.placement->node_count(); ++id) {
    const BackendConfig& backend = status.file.placement->node(id);
    const Health::Report health = status.health.of(backend.address)->report();
    const Mark* const mark = board ? board->board.mark_of(backend.address) : nullptr;
    backends.push_back({{"name", backend.name},
                        {"address", backend.address.to_string()},
                        {"weight", backend.weight},
                        {"share", status.shares[id]},
                        {"state", name_of(health.state)},
                        {"error", text_or_null(health.error)},
                        {"failover", mark != nullptr ? Json(name_of(mark->state)) : Json()}});
  }
  return backends;
}

std::string describe(const Status& status) {
  const RingConfig& ring = status.file.pool.ring;
  const Json json{
      {"version", own_version},
      {"uptime_seconds", status.process.uptime().count()},
      {"serving", status.serving},
      {"threads", status.process.threads},
      {"clients", status.process.open_connections.load()},
      {"memory", {{"used_bytes", Memory::used()}, {"limit_bytes", Memory::limit()}}},
      {"generation", status.file.generation},
      {"reload",
       {{"error", status.reload_error ? Json(*status.reload_error) : Json()},
        {"restart_required", status.restart_required}}},
      {"ring",
       {{"hash", name_of(ring.key_hash.kind)},
        {"virtual_nodes", ring.virtual_nodes},
        {"points", status.file.placement->ring().point_count()}}},
      {"handoff", describe_handoff(status)},
      {"backends", describe_backends(status)},
  };
  // Names and errors can hold bytes that are not UTF-8.
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace

Page text_page(unsigned code, std::string_view text) {
  return {code, "text/plain; charset=utf-8", std::string(text) + "\n"};
}

Page render_page(std::string_view target, const Status& status) {
  const std::string_view path = target.substr(0, target.find('?'));
  if (path == "/live") return text_page(200, "live");
  if (path == "/ready") return status.serving ? text_page(200, "ready") : text_page(503, "stopping");
  if (path == "/status") return {200, "application/json", describe(status)};
  return text_page(404, "not found; try /status, /ready or /live");
}

}  // namespace mcring
