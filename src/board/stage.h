// The stages of a handoff, in order. Only neighbours are ever in use at once. docs/handoff.md has the rules.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace mcring {

enum class Stage : std::uint8_t { stable, clean, join, switch_over, drain, leave, release };

inline constexpr std::array<std::string_view, 7> stage_names{"stable", "clean", "join",   "switch",
                                                             "drain",  "leave", "release"};

[[nodiscard]] constexpr std::string_view name_of(Stage stage) {
  return stage_names[static_cast<std::size_t>(stage)];
}

[[nodiscard]] constexpr bool uses_old_ring(Stage stage) {
  return stage <= Stage::leave;
}

[[nodiscard]] constexpr bool uses_new_ring(Stage stage) {
  return stage >= Stage::join;
}

}  // namespace mcring
