#include "config/twemproxy.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "base/printable.h"
#include "base/text.h"
#include "config/document.h"
#include "config/loader.h"
#include "config/values.h"

namespace mcring {
namespace {

struct TwemproxySetting {
  std::string_view key;
  std::string_view difference;  // Why it is not carried over, if so.
};

constexpr auto twemproxy_settings = std::to_array<TwemproxySetting>({
    {"listen"},
    {"servers"},
    {"hash"},
    {"hash_tag"},
    {"distribution"},
    {"timeout"},
    {"auto_eject_hosts"},
    {"redis"},
    {"redis_auth", "it is for Redis"},
    {"redis_db", "it is for Redis"},
    {"server_retry_timeout", "mcring probes a failed backend at least once a second"},
    {"server_failure_limit", "mcring fails a backend over after 1.5 s without an answer"},
    {"backlog", "mcring uses the system's limit"},
    {"client_connections", "max_connections is for all pools together"},
    {"server_connections", "connections_per_backend is for each thread, and for all pools together"},
    {"preconnect", "mcring always connects at the start"},
    {"reuseport", "mcring does not share a port; it has threads"},
    {"tcpkeepalive", "mcring always keeps its clients' connections alive"},
});

constexpr auto twemproxy_keys = [] {
  std::array<std::string_view, twemproxy_settings.size()> keys;
  std::ranges::transform(twemproxy_settings, keys.begin(), &TwemproxySetting::key);
  return keys;
}();

struct TwemproxyPool {
  std::string name;
  std::vector<std::string> listen;
  RingConfig ring{.key_hash = {HashKind::fnv1a_64}};
  std::vector<std::string> written_addresses;  // By backend.
  std::optional<std::chrono::milliseconds> timeout;
  bool fails_over = false;
};

// "HOST:PORT" or "/PATH", as mcring writes it.
std::string respelt(std::string_view address) {
  if (address.starts_with('/')) return "unix:" + std::string(address);
  const std::size_t colon = address.rfind(':');
  if (address.find(':') == colon || address.starts_with('[')) return std::string(address);
  return fmt::format("[{}]{}", address.substr(0, colon), address.substr(colon));
}

// ADDRESS:WEIGHT [NAME]
void read_server(const Setting& item, TwemproxyPool& pool) {
  const std::string text = item.text();
  const std::size_t space = text.rfind(' ');
  const std::string_view server = std::string_view(text).substr(0, space);
  const std::size_t colon = server.rfind(':');
  const auto weight = parse_number<std::uint32_t>(server.substr(colon + 1));
  const std::string written = respelt(server.substr(0, colon));
  const Result<Address> address = parse_address(written, 0);
  if (colon == std::string_view::npos || !weight || *weight == 0 || !address ||
      (address->port == 0 && !server.starts_with('/')))
    item.refuse(
        quote(text) +
        " is not a server; twemproxy takes HOST:PORT:WEIGHT or /PATH:WEIGHT, and then a name or nothing");
  const std::string name =
      space == std::string::npos ? default_name(pool.ring, written, *address) : text.substr(space + 1);
  pool.ring.backends.push_back({name, *address, static_cast<double>(*weight)});
  pool.written_addresses.push_back(written);
}

class Converter {
 public:
  void add(const Setting& section) {
    const std::vector<Setting> settings = section.entries(twemproxy_keys);
    name_ = section.key();
    const Setting* const redis = find_setting(settings, "redis");
    if (redis != nullptr && redis->read(parse_switch)) return leave_out("it is a Redis pool");
    const Setting* const distribution = find_setting(settings, "distribution");
    if (distribution != nullptr && distribution->text() != "ketama")
      return leave_out(fmt::format(
          "its distribution is {}, and only ketama carries over; a pool that you write by hand starts cold",
          quote(distribution->text())));
    if (find_setting(settings, "listen") == nullptr || find_setting(settings, "servers") == nullptr)
      section.refuse("this pool lacks 'listen' or 'servers'; check that the file is twemproxy's");
    keep(read_pool(settings));
  }

  [[nodiscard]] Conversion finish() {
    if (pools_.empty()) return result_;
    YAML::Emitter out;
    out << YAML::BeginMap;
    write_pool(out, pools_.front());
    if (pools_.size() > 1) out << "pools" << YAML::BeginMap;
    for (const TwemproxyPool& pool : std::span(pools_).subspan(1)) {
      out << pool.name << YAML::BeginMap;
      write_pool(out, pool);
      out << YAML::EndMap;
    }
    result_.yaml = fmt::format("# From twemproxy. The top level is its pool {}.\n", pools_.front().name);
    for (const auto* const lines : {&result_.left_out, &result_.notes}) {
      for (const std::string& line : *lines) result_.yaml += "# " + line + "\n";
    }
    result_.yaml += std::string(out.c_str()) + "\n";
    return result_;
  }

 private:
  void leave_out(const std::string& reason) {
    result_.left_out.push_back(fmt::format("pool {} is left out: {}", quote(name_), reason));
  }
  void note(const std::string& text) {
    result_.notes.push_back(fmt::format("pool {}: {}", quote(name_), text));
  }

  TwemproxyPool read_pool(const std::vector<Setting>& settings) {
    TwemproxyPool pool;
    for (const Setting& setting : settings) {
      const std::string& key = setting.key();
      if (key == "listen") pool.listen = {read_listen(setting)};
      if (key == "hash")
        pool.ring.key_hash.kind =
            setting.read([](std::string_view text) { return parse_hash_for(text, true); });
      if (key == "hash_tag") pool.ring.key_hash.tag = setting.read(parse_hash_tag);
      if (key == "auto_eject_hosts") pool.fails_over = setting.read(parse_switch);
      if (key == "timeout" && setting.text() != "0")
        pool.timeout = std::chrono::milliseconds(setting.count(600'000));
      if (key == "servers")
        std::ranges::for_each(setting.items(), [&](const Setting& item) { read_server(item, pool); });
      const std::string_view difference =
          std::ranges::find(twemproxy_settings, key, &TwemproxySetting::key)->difference;
      if (!difference.empty()) note(fmt::format("{} is not carried over: {}", key, difference));
    }
    note(pool.fails_over
             ? "auto_eject_hosts becomes failover, which twemproxy does not follow; turn both off while both "
               "run"
             : "it does not eject hosts, so failover is off; turn that on once twemproxy has gone");
    if (!pool.timeout) note("twemproxy waits for ever without a timeout, and mcring for 1 s");
    return pool;
  }

  std::string read_listen(const Setting& setting) {
    const std::string text = setting.text();
    const std::size_t space = text.starts_with('/') ? text.rfind(' ') : std::string::npos;
    if (space != std::string::npos)
      note("the mode of its socket is not carried over: that follows mcring's umask");
    std::string listen = respelt(text.substr(0, space));
    if (const Result<Address> address = parse_address(listen, 0);
        !address || (address->port == 0 && !text.starts_with('/')))
      setting.refuse(quote(text) + " is not valid for 'listen'; twemproxy takes HOST:PORT or /PATH");
    return listen;
  }

  // A backend can be in only one pool. Those that place keys alike on the same servers are one, with several
  // listeners.
  void keep(TwemproxyPool pool) {
    if (addresses_of(pool.ring).size() < pool.ring.backends.size())
      return leave_out("it lists one server twice, and mcring's pools cannot");
    for (TwemproxyPool& earlier : pools_) {
      if (earlier.ring == pool.ring) {
        earlier.listen.push_back(pool.listen.front());
        return note(fmt::format(
            "it has the servers and placement of {}, so it is one more listener of that, with its timeout",
            quote(earlier.name)));
      }
      std::vector<Address> shared;
      std::ranges::set_intersection(addresses_of(earlier.ring), addresses_of(pool.ring),
                                    std::back_inserter(shared));
      if (!shared.empty())
        return leave_out(fmt::format("it shares {} with {}, and mcring's pools cannot",
                                     shared.front().to_string(), quote(earlier.name)));
    }
    pool.name = name_;
    const auto is_taken = [&] {
      return pool.name == default_pool || std::ranges::count(pools_, pool.name, &TwemproxyPool::name) > 0;
    };
    for (std::size_t number = 1; !is_pool_name(pool.name) || (!pools_.empty() && is_taken()); ++number)
      pool.name = fmt::format("pool{}", number);
    if (pool.name != name_) note("it is called " + pool.name + " here");
    pools_.push_back(std::move(pool));
  }

  static void write_pool(YAML::Emitter& out, const TwemproxyPool& pool) {
    const KeyHash& hash = pool.ring.key_hash;
    out << "listen" << YAML::Flow << YAML::BeginSeq;
    for (const std::string& address : pool.listen) out << YAML::DoubleQuoted << address;
    out << YAML::EndSeq << "distribution"
        << "ketama"
        << "hash" << std::string(name_of(hash.kind));
    if (hash.tag) out << "hash_tag" << YAML::DoubleQuoted << std::string{hash.tag->open, hash.tag->close};
    if (pool.timeout) out << "timeout" << fmt::format("{}ms", pool.timeout->count());
    if (!pool.fails_over) out << "failover" << false;
    out << "backends" << YAML::BeginSeq;
    for (std::size_t index = 0; index < pool.ring.backends.size(); ++index) {
      const BackendConfig& backend = pool.ring.backends[index];
      out << YAML::Flow << YAML::BeginMap << "name" << YAML::DoubleQuoted << backend.name << "address"
          << YAML::DoubleQuoted << pool.written_addresses[index] << "weight"
          << static_cast<std::uint32_t>(backend.weight) << YAML::EndMap;
    }
    out << YAML::EndSeq;
  }

  std::string name_;  // Of the pool being read.
  std::vector<TwemproxyPool> pools_;
  Conversion result_;
};

}  // namespace

Result<Conversion> convert_twemproxy(const std::string& text, const std::string& path) {
  Converter converter;
  try {
    for (const Setting& section : parse_document(text).named_entries()) converter.add(section);
  } catch (const ConfigFault& fault) {
    return fault.in(path);
  }
  Conversion conversion = converter.finish();
  if (conversion.yaml.empty()) return conversion;
  const Result<Config> config = parse_config({"the converted file", conversion.yaml});
  if (!config) return failure(fmt::format("{} cannot be carried over: {}", path, config.error().message));
  return conversion;
}

}  // namespace mcring
