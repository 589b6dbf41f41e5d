#include "config/config.h"

#include <algorithm>

namespace mcring {

BackendConfig ServiceConfig::placeholder() const {
  return {kind == Kind::dns ? "dns:" + address.to_string() : "srv:" + address.host, address, weight};
}

std::string label_of(const std::string& name, const Address& address) {
  return name == address.to_string() ? name : name + " (" + address.to_string() + ")";
}

std::vector<BackendConfig> sorted_by_name(std::vector<BackendConfig> backends) {
  std::ranges::sort(backends, {}, &BackendConfig::name);
  return backends;
}

bool RingConfig::operator==(const RingConfig& other) const {
  return key_hash == other.key_hash && virtual_nodes == other.virtual_nodes &&
         (backends == other.backends || sorted_by_name(backends) == sorted_by_name(other.backends));
}

std::vector<std::string> changed_settings(const ProcessConfig& before, const ProcessConfig& after) {
  std::vector<std::string> names;
  if (!std::ranges::is_permutation(before.listen, after.listen)) names.emplace_back("listen");
  if (before.admin != after.admin) names.emplace_back("admin");
  if (before.threads != after.threads) names.emplace_back("threads");
  if (before.connections_per_backend != after.connections_per_backend) {
    names.emplace_back("connections_per_backend");
  }
  return names;
}

}  // namespace mcring
