#include "config/security_settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "config/values.h"

namespace mcring {
namespace {

constexpr std::array<std::string_view, 3> client_tls_keys{"certificate", "key", "client_ca"};
constexpr std::array<std::string_view, 5> backend_tls_keys{"certificate", "key", "ca", "server_name",
                                                           "verify"};
constexpr std::array<std::string_view, 2> login_keys{"file", "env"};

// An empty `client_ca` must not quietly let everyone in.
Result<std::string> parse_path(std::string_view text) {
  if (text.empty()) return failure("give a path, or remove the line");
  if (text.contains("-----")) return failure("give the path of a file, and not what it holds");
  return std::string(text);
}

std::string read_path(const Setting& setting) {
  const Result<std::string> path = parse_path(setting.text());
  if (!path) setting.refuse(fmt::format("'{}' is not valid: {}", setting.key(), path.error().message));
  return *path;
}

std::optional<TlsConfig> read_tls(const Setting& section, bool for_backends) {
  if (!section.is_map() && !section.read(parse_switch)) return std::nullopt;
  TlsConfig tls;
  const auto keys = for_backends ? std::span<const std::string_view>(backend_tls_keys) : client_tls_keys;
  for (const Setting& setting : section.is_map() ? section.entries(keys) : std::vector<Setting>{}) {
    const std::string& key = setting.key();
    if (key == "certificate") tls.certificate = read_path(setting);
    if (key == "key") tls.key = read_path(setting);
    if (key == "ca" || key == "client_ca") tls.ca = read_path(setting);
    if (key == "server_name") tls.server_name = setting.read(parse_memcached_address).host;
    if (key == "verify") tls.verify = setting.read(parse_switch);
  }
  if (tls.certificate.empty() && (!for_backends || !tls.key.empty()))
    section.refuse(fmt::format("'{}' has no certificate; add 'certificate: FILE' under it", section.key()));
  if (tls.server_name.ends_with('.')) tls.server_name.pop_back();
  if (tls.key.empty()) tls.key = tls.certificate;
  return tls;
}

// A password may stand here by mistake, so no message quotes the value.
std::optional<LoginSource> read_login_source(const Setting& section) {
  const std::string remedy =
      fmt::format("'{}' takes either 'file: PATH' or 'env: VARIABLE', for the place that holds USER:PASSWORD",
                  section.key());
  if (!section.is_map()) {
    if (const Result<bool> on = parse_switch(section.text()); on && !*on) return std::nullopt;
    section.refuse(remedy);
  }
  const std::vector<Setting> settings = section.named_entries();
  if (settings.size() != 1 || std::ranges::count(login_keys, settings.front().key()) == 0)
    section.refuse(remedy);
  const std::string place = read_path(settings.front());
  if (place.contains(':')) section.refuse(remedy);
  return settings.front().key() == "file" ? LoginSource{.file = place} : LoginSource{.variable = place};
}

}  // namespace

void read_security_setting(const Setting& setting, SecurityConfig& security) {
  const std::string& key = setting.key();
  if (key == "tls") security.tls = read_tls(setting, false);
  if (key == "auth") security.auth = read_login_source(setting);
  if (key == "backend_tls") security.backend_tls = read_tls(setting, true);
  if (key == "backend_auth") security.backend_auth = read_login_source(setting);
}

}  // namespace mcring
