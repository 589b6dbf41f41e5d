// The keys that mcring keeps on the backends. Their names are a stored format.
#pragma once

#include <string>
#include <string_view>

namespace mcring::keys {

inline constexpr std::string_view board = "mcring:default:board";
inline constexpr std::string_view polls = "mcring:default:polls";      // A counter that every poll raises.
inline constexpr std::string_view driver = "mcring:default:driver";    // The driver's claim.
inline constexpr std::string_view keep = "mcring:default:keep";        // Who still wants the newest ring.
inline constexpr std::string_view flushed = "mcring:default:flushed";  // The board will be back shortly.
inline constexpr std::string_view flush_due = "mcring:default:flush_due";  // It lives until a delayed flush.

[[nodiscard]] inline bool is_reserved(std::string_view key) {
  return key.starts_with("mcring:");
}

[[nodiscard]] std::string lock(std::string_view key);

}  // namespace mcring::keys
