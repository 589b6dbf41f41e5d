#pragma once

#include <string_view>

namespace mcring {

inline constexpr std::string_view version = MCRING_VERSION;

}  // namespace mcring
