// The board and the driver's claim as backends hold them, which is JSON. Both are stored formats.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "board/board.h"

namespace mcring {

inline constexpr std::uint64_t board_format = 1;

// A board with its text. It is immutable.
struct Record {
  Record(Board content, std::string written);

  // All proxies rank any two boards alike, so they settle on one even if two drivers edit at once.
  [[nodiscard]] bool outranks(const Record& other) const;

  Board board;
  std::string text;
  std::uint32_t fingerprint;  // The flags of its item, so that a poll need not fetch the text.
  Addresses members;
  Addresses licensors;  // The members without a mark.
  Addresses audience;
};

using RecordPtr = std::shared_ptr<const Record>;

struct Garbage {};
struct LaterFormat {};
using Decoded = std::variant<Garbage, LaterFormat, RecordPtr>;

[[nodiscard]] RecordPtr encode_board(Board board);
[[nodiscard]] Decoded decode_board(std::string_view text);

// What the driver tells the other proxies, for their logs and status.
struct Progress {
  std::string held_by;  // A proxy whose file has the present ring.
  std::string problem;
  std::uint64_t backends_left = 0;  // To clean or to sweep.
  std::uint64_t keys_swept = 0;
  std::uint64_t percent_scanned = 0;  // An estimate.

  bool operator==(const Progress&) const = default;
};

struct Claim {
  static constexpr std::size_t max_suspects = 8;

  std::uint64_t since = 0;  // Milliseconds of Unix time.
  std::uint64_t id = 0;
  std::string name;
  Progress progress;
  Addresses suspects;  // Some of the members that do not answer it.

  [[nodiscard]] bool is_senior_to(const Claim& other) const;
};

[[nodiscard]] std::string encode_claim(const Claim& claim);
[[nodiscard]] std::optional<Claim> decode_claim(std::string_view text);

}  // namespace mcring
