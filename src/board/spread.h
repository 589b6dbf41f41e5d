// The copies of hot keys that the board lists. docs/hot-keys.md has the rules.
//
//   none --> coming --> live --> going --> none
//               +------------------^
//
// Writers delete every copy that is listed, and readers use only those that are live. A step to `live` or to
// none needs a grace. Two drivers can each step from one board, so no state leads to both.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "base/address.h"
#include "ring/key_hash.h"

namespace mcring {

// Stands for a key without giving its name away. It is a stored format.
struct KeyId {
  KeyId() = default;
  KeyId(Position at, std::uint64_t hash) : position(at), digest(hash) {}
  KeyId(Position at, std::string_view key);

  Position position = 0;
  std::uint64_t digest = 0;  // Of 53 bits.

  auto operator<=>(const KeyId&) const = default;  // NOLINT(modernize-use-nullptr): it misreads this.
};

// A part of a key's reads, for a backend other than its owner.
struct Overflow {
  static constexpr unsigned whole = 1000;

  KeyId key;
  Address host;
  unsigned share = 0;  // Of `whole`.

  bool operator==(const Overflow&) const = default;
};

using Overflows = std::vector<Overflow>;

struct HotCopy {
  enum class State : std::uint8_t { coming, live, going };

  Overflow overflow;
  State state = State::coming;
  std::uint64_t id = 0;  // Random. It names the copy, so none from an earlier listing is ever read.

  bool operator==(const HotCopy&) const = default;
};

using Spread = std::vector<HotCopy>;

inline constexpr std::size_t max_overflows = 512;
inline constexpr std::array<std::string_view, 3> copy_state_names{"coming", "live", "going"};

// Of those with a live copy.
[[nodiscard]] std::size_t spread_key_count(const Spread& spread);

// One step towards `wanted`, from a board that has had its grace.
[[nodiscard]] Spread step_towards(const Spread& spread, Overflows wanted,
                                  const std::function<std::uint64_t()>& new_id);

// One step towards none, which any board may take.
[[nodiscard]] Spread paused(Spread spread, bool has_had_grace);

}  // namespace mcring
