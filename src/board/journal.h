// The list of keys that were written while their backend was down. It lies in a few items on another
// backend, as a length byte and a key for each entry, which is a stored format.
//
// A bucket is made once, before its mark is published. So one that is missing stands for every key.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "protocol/own_request.h"

namespace mcring::journal {

inline constexpr std::size_t buckets = 16;

// Each of these has a request for every bucket.
[[nodiscard]] std::vector<OwnRequest> create(std::uint64_t mark_id);
[[nodiscard]] std::vector<OwnRequest> keep_alive(std::uint64_t mark_id);
[[nodiscard]] std::vector<OwnRequest> fetch(std::uint64_t mark_id);

[[nodiscard]] OwnRequest append(std::uint64_t mark_id, std::string_view key);
// Makes the journal stand for every key.
[[nodiscard]] OwnRequest spoil(std::uint64_t mark_id);

// For an answer to keep_alive(). An append copies the whole bucket, so a large one burdens its host.
[[nodiscard]] bool is_overgrown(const Answer& answer);

// The keys in the answers to fetch(), as views into those. Nothing unless every bucket is there and whole.
[[nodiscard]] std::optional<std::vector<std::string_view>> read(const std::vector<Answer>& answers);

}  // namespace mcring::journal
