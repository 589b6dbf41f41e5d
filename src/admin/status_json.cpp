#include "admin/status_json.h"

#include "admin/backend_facts.h"
#include "admin/hot_keys.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/version.h"

namespace mcring {
namespace {

std::string_view name_of(Health::State state) {
  if (state == Health::State::connecting) return "connecting";
  return state == Health::State::up ? "up" : "down";
}

Json text_or_null(std::string_view text) {
  return text.empty() ? Json() : Json(text);
}

Json describe_reload(const ReloadStatus& reload) {
  return {{"pending", reload.is_pending},
          {"error", text_or_null(reload.error.value_or(""))},
          {"restart_required", reload.restart_required}};
}

Json describe_dns(const Membership& membership) {
  Json failing = Json::array();
  for (const auto& [question, entry] : membership.book().entries()) {
    if (entry.is_new || !entry.error.empty()) {
      failing.push_back({{"name", question.name},
                         {"error", entry.is_new ? "no answer yet" : entry.error},
                         {"records_kept", entry.records.size()}});
    }
  }
  return {{"names", membership.book().entries().size()},
          {"failing", std::move(failing)},
          {"problem", text_or_null(membership.problem())}};
}

Json describe_handoff(const PoolStatus& pool) {
  const HandoffReport& handoff = pool.handoff;
  const Progress& progress = handoff.progress;
  return {{"active", pool.is_changing()},
          {"state", handoff.state()},
          {"progress", pool.fraction_changed()},
          {"board", handoff.record ? Json(handoff.record->board.version) : Json()},
          {"driver", text_or_null(handoff.driver)},
          {"held_by", text_or_null(progress.held_by)},
          {"problem", text_or_null(handoff.problem())},
          {"lapsed", handoff.lapsed},
          {"leaving", handoff.leaving()},
          {"released", handoff.released},
          {"backends_left", progress.backends_left},
          {"keys_moved", {{"by_sweep", progress.keys_swept}, {"by_requests", pool.moved_keys->load()}}}};
}

std::vector<std::string> list_problems(const Status& status, const PoolStatus& pool) {
  std::vector<std::string> lines;
  const auto add = [&](const std::string& heading, std::string_view text) {
    if (!text.empty()) lines.push_back(heading + ": " + std::string(text));
  };
  add("The file was refused", status.reload.error.value_or(""));
  for (const std::string& setting : status.reload.restart_required) add("Needs a restart", setting);
  if (pool.wish.pool.handoff.enabled) add("Handoff", pool.handoff.problem());
  add("Keeping the certificates and logins in use", pool.secrets.problem());
  add("DNS", pool.membership.problem());
  for (const auto& [question, entry] : pool.membership.book().entries())
    add("Cannot resolve " + question.name, entry.error);
  return lines;
}

Json describe_traffic(const Traffic& traffic) {
  Json buckets = Json::array();
  for (const Counter& bucket : traffic.latency.buckets) buckets.push_back(bucket.value());
  return {{"requests", traffic.requests()},
          {"hits", traffic.with(Traffic::Outcome::hit)},
          {"misses", traffic.with(Traffic::Outcome::miss)},
          {"errors", traffic.with(Traffic::Outcome::error)},
          {"latency", std::move(buckets)}};
}

Json describe_backend(const BackendFacts& backend, bool full) {
  Json json{{"name", backend.config.name},
            {"address", backend.config.address.to_string()},
            {"weight", backend.config.weight},
            {"share", backend.share},
            {"state", name_of(backend.health.state)},
            {"error", text_or_null(backend.health.error)},
            {"failover", backend.mark ? Json(name_of(*backend.mark)) : Json()}};
  if (!full) return json;
  json["role"] = name_of(backend.role);
  json["items"] = backend.holding ? Json(backend.holding->items) : Json();
  json["bytes"] = backend.holding ? Json(backend.holding->bytes) : Json();
  json["limit_bytes"] = backend.holding ? Json(backend.holding->limit_bytes) : Json();
  json["traffic"] = describe_traffic(backend.traffic);
  return json;
}

}  // namespace

std::string status_json(const Status& status, const PoolStatus* chosen, const Holdings* holdings,
                        bool is_local) {
  const PoolStatus& pool = chosen != nullptr ? *chosen : *status.pools.front();
  const bool full = holdings != nullptr;
  const RingConfig& ring = pool.wish.pool.ring;
  Json json{
      {"version", own_version},
      {"uptime_seconds", status.process.uptime().count()},
      {"serving", status.serving},
      {"threads", status.process.threads},
      {"clients", status.process.open_connections.load()},
      {"memory", {{"used_bytes", Memory::used()}, {"limit_bytes", Memory::limit()}}},
      {"generation", status.reload.generation},
      {"pool", pool.name()},
      {"pools", Json::array()},
      {"problems", list_problems(status, pool)},
      {"reload", describe_reload(status.reload)},
      {"dns", describe_dns(pool.membership)},
      {"ring",
       {{"distribution", ring.key_hash.is_ketama() ? "ketama" : "ring"},
        {"hash", name_of(ring.key_hash.kind)},
        {"virtual_nodes", ring.key_hash.is_ketama() ? Json() : Json(ring.virtual_nodes)},
        {"points", pool.wish.placement->ring().point_count()}}},
      {"handoff", describe_handoff(pool)},
      {"hot_keys", describe_hot_keys(pool, status.show_keys == ShowKeys::everywhere ||
                                               (status.show_keys == ShowKeys::on_loopback && is_local))},
  };
  for (const PoolStatus* const other : status.pools) json["pools"].push_back(other->name());
  if (chosen == nullptr)
    json["handoff"]["active"] = std::ranges::any_of(status.pools, &PoolStatus::is_changing);
  if (full) {
    json["traffic"] = describe_traffic(pool.traffic.total());
    for (std::size_t bucket = 0; bucket + 1 < Latency::bucket_count; ++bucket)
      json["latency_bounds"].push_back(Latency::bound_in_seconds(bucket));
  }
  Json& backends = json["backends"];
  const Holdings none;
  for (const BackendFacts& backend : backend_facts(pool, full ? *holdings : none)) {
    if (full || backend.role != BackendFacts::Role::leaving)
      backends.push_back(describe_backend(backend, full));
  }
  return json_text(json, full ? -1 : 2) + "\n";
}

}  // namespace mcring
