#pragma once

#include <string_view>

namespace mcring {

inline constexpr std::string_view own_version = MCRING_VERSION;

}  // namespace mcring
