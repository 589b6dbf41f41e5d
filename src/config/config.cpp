#include "config/config.h"

#include <algorithm>

namespace mcring {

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
