#include "proxy/process_stats.h"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <ctime>
#include <string>

#include "base/printable.h"
#include "base/version.h"
#include "protocol/parsing.h"

namespace mcring {
namespace {

std::string as_seconds(const timeval& time) {
  return fmt::format("{}.{:06}", time.tv_sec, time.tv_usec);
}

}  // namespace

std::vector<Stat> ProcessStats::report(PoolReply::Topic topic) const {
  using std::to_string;
  if (topic == PoolReply::Topic::settings) {
    const bool has_file = listen.kind == Address::Kind::unix_path;
    return {{"maxconns", to_string(max_connections)},
            {"tcpport", to_string(listen.port)},
            {"udpport", "0"},
            {"inter", has_file ? "NULL" : listen.host},
            {"domain_socket", has_file ? printable(listen.host) : "NULL"},
            {"num_threads", to_string(threads)}};
  }
  if (topic != PoolReply::Topic::general) return {};
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return {{"pid", to_string(getpid())},
          {"uptime", to_string(uptime().count())},
          {"time", to_string(std::time(nullptr))},
          {"version", std::string(memcached_version)},
          {"rusage_user", as_seconds(usage.ru_utime)},
          {"rusage_system", as_seconds(usage.ru_stime)},
          {"max_connections", to_string(max_connections)},
          {"curr_connections", to_string(open_connections)},
          {"total_connections", to_string(total_connections)},
          {"accepting_conns", "1"},
          {"threads", to_string(threads)},
          {"mcring_version", std::string(own_version)}};
}

}  // namespace mcring
