// The kinds of value that settings take, read from text. Each error says how to write the value.
#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/address.h"
#include "base/log.h"
#include "base/result.h"
#include "config/config.h"
#include "ring/key_hash.h"

namespace mcring {

// Replaces ${NAME} and ${NAME:-default} from the environment.
Result<std::string> expand_variables(std::string_view text);

Result<std::size_t> parse_count(std::string_view text, std::size_t most);
Result<double> parse_weight(std::string_view text);
Result<std::chrono::milliseconds> parse_timeout(std::string_view text);
Result<std::chrono::milliseconds> parse_linger(std::string_view text);
Result<std::chrono::milliseconds> parse_refresh(std::string_view text);
Result<std::chrono::milliseconds> parse_drain_period(std::string_view text);
Result<std::chrono::milliseconds> parse_near_ttl(std::string_view text);
Result<std::size_t> parse_near_size(std::string_view text);
Result<std::optional<double>> parse_load_bound(std::string_view text);
Result<ShowKeys> parse_show_keys(std::string_view text);
Result<bool> parse_switch(std::string_view text);
Result<std::size_t> parse_value_size(std::string_view text);
Result<std::size_t> parse_memory_size(std::string_view text);
Result<std::string> parse_name(std::string_view text);
Result<HashKind> parse_hash(std::string_view text);
Result<HashKind> parse_hash_for(std::string_view text, bool is_ketama);
Result<bool> parse_is_ketama(std::string_view distribution);
Result<std::string> parse_prefix(std::string_view text);
Result<std::optional<HashTag>> parse_hash_tag(std::string_view text);
Result<Address> parse_memcached_address(std::string_view text);
Result<std::optional<Address>> parse_admin(std::string_view text);
Result<Address> parse_nameserver(std::string_view text);
Result<log::Level> parse_log_level(std::string_view text);
Result<log::Format> parse_log_format(std::string_view text);

[[nodiscard]] bool is_pool_name(std::string_view text);

// The choice that `text` is most likely a slip for, if any is near.
[[nodiscard]] std::optional<std::string_view> nearest(std::string_view text,
                                                      std::span<const std::string_view> choices);

}  // namespace mcring
