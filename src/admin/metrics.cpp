#include "admin/metrics.h"

#include <algorithm>
#include <deque>
#include <span>

#include "admin/backend_facts.h"
#include "admin/exposition.h"
#include "base/memory.h"
#include "base/version.h"
#include "control/machine.h"

namespace mcring {
namespace {

struct LabelledTraffic {
  Labels labels;
  Traffic traffic;
};

// A command appears once it has been used. The two that always do keep a pool at rest from having no series.
void write_counts(Exposition& out, std::span<const LabelledTraffic> sources,
                  std::optional<Traffic::Outcome> outcome) {
  const bool only_fetches = outcome == Traffic::Outcome::hit || outcome == Traffic::Outcome::miss;
  for (const auto& [labels, traffic] : sources) {
    for (std::size_t index = 0; index < verb_names.size(); ++index) {
      const auto verb = static_cast<Verb>(index);
      const bool is_shown =
          traffic.requests(verb) > 0 || verb == verb_named("get") || verb == verb_named("set");
      if (!is_shown || (only_fetches && !fetches_value(verb))) continue;
      out.add(labels.with("command", verb_names[verb]),
              outcome ? traffic.with(*outcome, verb) : traffic.requests(verb));
    }
  }
}

void write_latency(Exposition& out, const LabelledTraffic& source) {
  const Latency& latency = source.traffic.latency;
  std::uint64_t count = 0;
  for (std::size_t bucket = 0; bucket < Latency::bucket_count; ++bucket) {
    count += latency.buckets[bucket].value();
    const bool is_last = bucket + 1 == Latency::bucket_count;
    out.add(source.labels.with("le", is_last ? "+Inf" : fmt::to_string(Latency::bound_in_seconds(bucket))),
            count, "_bucket");
  }
  out.add(source.labels, static_cast<double>(latency.nanoseconds.value()) / 1e9, "_sum");
  out.add(source.labels, count, "_count");
}

void write_traffic(Exposition& out, const std::string& prefix, const std::string& whose,
                   std::span<const LabelledTraffic> sources) {
  out.begin(prefix + "requests_total", "counter",
            "Requests " + whose + " that have ended. Each key of a multi-get is one.");
  write_counts(out, sources, std::nullopt);
  out.begin(prefix + "hits_total", "counter", "Reads " + whose + " that found a value.");
  write_counts(out, sources, Traffic::Outcome::hit);
  out.begin(prefix + "misses_total", "counter", "Reads " + whose + " that found none.");
  write_counts(out, sources, Traffic::Outcome::miss);
  out.begin(prefix + "errors_total", "counter", "Requests " + whose + " that got an error or no answer.");
  write_counts(out, sources, Traffic::Outcome::error);
  out.begin(prefix + "request_duration_seconds", "histogram",
            "From reading a client's request to having its backend's reply.");
  for (const LabelledTraffic& source : sources) write_latency(out, source);
}

void write_process(Exposition& out, const Status& status) {
  const ProcessStats& process = status.process;
  out.begin("build_info", "gauge", "Always 1.");
  out.add(Labels().with("version", own_version), 1);
  out.gauge("uptime_seconds", "Since the process started.", process.uptime().count());
  out.gauge("serving", "0 once it has been told to stop.", status.serving);
  out.gauge("threads", "Worker threads.", process.threads);
  out.counter("cpu_seconds_total", "User and system time of the process.", cpu_seconds());
  out.gauge("resident_bytes", "Resident memory of the process.", resident_bytes());
  out.gauge("buffered_bytes", "Memory for requests and replies on their way.", Memory::used());
  out.gauge("buffered_limit_bytes", "max_memory.", Memory::limit());
  out.gauge("connections", "Clients that are connected.", process.open_connections.load());
  out.gauge("connections_limit", "max_connections, or what the open-file limit allows.",
            process.max_connections.load());
  out.counter("connections_accepted_total", "Clients that were let in.", process.total_connections.load());
  out.counter("connections_refused_total", "Clients that were turned away at the limit.",
              process.refused_connections.load());
}

void write_configuration(Exposition& out, const Status& status) {
  const ReloadStatus& reload = status.reload;
  out.begin("reloads_total", "counter", "Changes of the file.");
  out.add(Labels().with("result", "accepted"), reload.generation - 1);
  out.add(Labels().with("result", "refused"), reload.refusals);
  out.gauge("config_refused", "1 while the file is not valid, and an earlier one is in force.",
            reload.error.has_value());
  out.gauge("config_restart_required", "1 while a changed setting waits for a restart.",
            !reload.restart_required.empty());
}

using Figure = std::optional<double>;

template <typename Subject>
struct Family {
  std::string_view name;  // That of a counter ends in _total.
  std::string_view help;
  Figure (*of)(const Subject&);
};

template <typename Subject>
void write_families(Exposition& out, std::span<const Family<Subject>> families,
                    const std::vector<const Subject*>& subjects,
                    const std::vector<LabelledTraffic>& labelled) {
  for (const Family<Subject>& family : families) {
    out.begin(family.name, family.name.ends_with("_total") ? "counter" : "gauge", family.help);
    for (std::size_t index = 0; index < subjects.size(); ++index) {
      if (const Figure figure = family.of(*subjects[index])) out.add(labelled[index].labels, *figure);
    }
  }
}

Figure failing_names(const PoolStatus& pool) {
  return std::ranges::count_if(pool.membership.book().entries(),
                               [](const auto& entry) { return !entry.second.error.empty(); });
}

template <Counter Traffic::* counter>
Figure counted(const PoolStatus& pool) {
  return (pool.traffic.total().*counter).value();
}

constexpr auto pool_families = std::to_array<Family<PoolStatus>>({
    {"secrets_refused", "1 while a certificate or login file cannot be used, and an earlier one is in force.",
     [](const PoolStatus& pool) { return Figure(!pool.secrets.problem().empty()); }},
    {"dns_lookups_total", "Lookups that have ended.",
     [](const PoolStatus& pool) { return Figure(pool.membership.book().lookups()); }},
    {"dns_failures_total", "Lookups that gave no records.",
     [](const PoolStatus& pool) { return Figure(pool.membership.book().failures()); }},
    {"dns_names_failing", "Names whose latest lookup gave none. They keep their last records.",
     failing_names},
    {"dns_problem", "1 while DNS gives backends that cannot be used.",
     [](const PoolStatus& pool) { return Figure(!pool.membership.problem().empty()); }},
    {"handoff_active", "1 until the whole pool is stable on this proxy's ring.",
     [](const PoolStatus& pool) { return Figure(pool.is_changing()); }},
    {"handoff_progress_ratio", "An estimate; 1 when none is active.",
     [](const PoolStatus& pool) { return Figure(pool.fraction_changed()); }},
    {"handoff_problem", "1 while something is in the way; /status says what.",
     [](const PoolStatus& pool) {
       return Figure(pool.wish.pool.handoff.enabled && !pool.handoff.problem().empty());
     }},
    {"handoff_backends_left", "To clean or to sweep.",
     [](const PoolStatus& pool) { return Figure(pool.handoff.progress.backends_left); }},
    {"handoff_keys_swept", "By the driver's latest sweep.",
     [](const PoolStatus& pool) { return Figure(pool.handoff.progress.keys_swept); }},
    {"handoff_keys_moved_total", "By requests through this proxy.",
     [](const PoolStatus& pool) { return Figure(pool.moved_keys->load()); }},
    {"board_version", "Of the newest board that it has seen.",
     [](const PoolStatus& pool) {
       return Figure(pool.handoff.record ? pool.handoff.record->board.version : 0);
     }},
    {"board_lapsed", "1 while it cannot read the board, so that reads miss and writes fail.",
     [](const PoolStatus& pool) { return Figure(pool.handoff.lapsed); }},
    {"board_driver", "1 on the proxy that drives.",
     [](const PoolStatus& pool) { return Figure(pool.handoff.driving); }},
    {"spread_keys", "Hot keys that the pool reads from copies too.",
     [](const PoolStatus& pool) {
       return Figure(pool.handoff.record ? spread_key_count(pool.handoff.record->board.spread) : 0);
     }},
    {"copy_reads_total", "Reads of clients that such a copy has answered.", counted<&Traffic::copy_reads>},
    {"near_cache_hits_total", "Reads that the near cache has answered.", counted<&Traffic::near_hits>},
    {"near_cache_misses_total", "Simple reads of its prefixes that it could not.",
     counted<&Traffic::near_misses>},
    {"near_cache_bytes", "Memory that it holds.", counted<&Traffic::near_bytes>},
});

void write_pools(Exposition& out, const std::vector<const PoolStatus*>& pools) {
  std::vector<LabelledTraffic> labelled;
  labelled.reserve(pools.size());
  for (const PoolStatus* const pool : pools)
    labelled.push_back({Labels().with("pool", pool->name()), pool->traffic.total()});
  write_traffic(out, "", "of clients", labelled);
  write_families<PoolStatus>(out, pool_families, pools, labelled);
  out.begin("handoff_state", "gauge", "1 for the present state.");
  for (std::size_t index = 0; index < pools.size(); ++index) {
    const auto add_state = [&](std::string_view state) {
      out.add(labelled[index].labels.with("state", state), state == pools[index]->handoff.state());
    };
    std::ranges::for_each(stage_names, add_state);
    add_state("starting");
    add_state("plain");
  }
}

Figure is_up(const BackendFacts& backend) {
  if (backend.health.state == Health::State::connecting) return std::nullopt;
  return backend.health.state == Health::State::up ? 1 : 0;
}

template <std::uint64_t Holding::* figure>
Figure held(const BackendFacts& backend) {
  return backend.holding ? Figure(*backend.holding.*figure) : std::nullopt;
}

constexpr auto backend_families = std::to_array<Family<BackendFacts>>({
    {"backend_up", "Whether this proxy reaches it. Absent until it has tried.", is_up},
    {"backend_failover", "The pool's mark: 0 none, 1 failing, 2 down, 3 back.",
     [](const BackendFacts& one) { return Figure(one.mark ? 1 + static_cast<int>(*one.mark) : 0); }},
    {"backend_weight", "As configured.", [](const BackendFacts& one) { return Figure(one.config.weight); }},
    {"backend_ring_share_ratio", "The share of all keys that it is meant to own.",
     [](const BackendFacts& one) { return Figure(one.share); }},
    {"backend_items", "Items that it holds, by its stats.", held<&Holding::items>},
    {"backend_bytes", "Bytes that it holds, by its stats.", held<&Holding::bytes>},
    {"backend_limit_bytes", "Bytes that it may hold, by its stats.", held<&Holding::limit_bytes>},
    {"backend_shared_reads_total", "Reads that it was spared, because they shared the fetch of another.",
     [](const BackendFacts& one) { return Figure(one.traffic.shared_reads.value()); }},
});

void write_backends(Exposition& out, const std::vector<const PoolStatus*>& pools, const Holdings& holdings) {
  std::deque<BackendFacts> facts;
  std::vector<const BackendFacts*> backends;
  std::vector<LabelledTraffic> labelled;
  for (const PoolStatus* const pool : pools) {
    for (const BackendFacts& backend : backend_facts(*pool, holdings)) {
      backends.push_back(&facts.emplace_back(backend));
      labelled.push_back({Labels()
                              .with("pool", pool->name())
                              .with("backend", backend.config.name)
                              .with("address", backend.config.address.to_string()),
                          backend.traffic});
    }
  }
  write_families<BackendFacts>(out, backend_families, backends, labelled);
  write_traffic(out, "backend_", "to a backend", labelled);
}

}  // namespace

std::string metrics_text(const Status& status, const Holdings& holdings) {
  Exposition out;
  write_process(out, status);
  write_configuration(out, status);
  write_pools(out, status.pools);
  write_backends(out, status.pools, holdings);
  return out.finish();
}

}  // namespace mcring
