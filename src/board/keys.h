// The keys that mcring keeps on the backends. Their names are a stored format.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace mcring::keys {

inline constexpr std::string_view board = "mcring:default:board";
inline constexpr std::string_view polls = "mcring:default:polls";    // A counter that every poll raises.
inline constexpr std::string_view driver = "mcring:default:driver";  // The driver's claim.
inline constexpr std::string_view keep = "mcring:default:keep";      // Who still wants the newest ring.
inline constexpr std::string_view vouch = "mcring:default:vouch";  // The driver's suspects that others reach.
inline constexpr std::string_view flushed = "mcring:default:flushed";      // The board will be back shortly.
inline constexpr std::string_view flush_due = "mcring:default:flush_due";  // It lives until a delayed flush.
inline constexpr std::string_view heat = "mcring:default:heat";  // Proxies' traffic, for the driver.

[[nodiscard]] inline bool is_reserved(std::string_view key) {
  return key.starts_with("mcring:");
}

[[nodiscard]] std::string lock(std::string_view key);

// What a key is called at the stand-in for a backend that is down.
[[nodiscard]] std::string stand_in(std::uint64_t mark_id, std::uint64_t ring_id, std::string_view key);
[[nodiscard]] inline bool is_stand_in(std::string_view key) {
  return key.starts_with("mcring:default:s:");
}

[[nodiscard]] std::string hot_copy(std::uint64_t id);

[[nodiscard]] std::string journal_bucket(std::uint64_t mark_id, std::size_t bucket);

}  // namespace mcring::keys
