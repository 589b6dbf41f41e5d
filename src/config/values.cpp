#include "config/values.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <vector>

#include "base/printable.h"
#include "base/text.h"
#include "config/config.h"

namespace mcring {
namespace {

using namespace std::chrono_literals;

constexpr std::uint16_t dns_port = 53;

struct Unit {
  std::string_view suffix;
  double factor;
};

// A number and a unit, such as "250ms" or "1.5 MiB", in the unit whose factor is 1.
std::optional<double> parse_quantity(std::string_view text, std::span<const Unit> units) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const auto number = parse_number<double>(text.substr(0, digits));
  std::string_view suffix = text.substr(digits);
  skip_spaces(suffix);
  const auto unit =
      std::ranges::find_if(units, [&](const Unit& one) { return boost::iequals(one.suffix, suffix); });
  if (!number || unit == units.end()) return std::nullopt;
  return *number * unit->factor;
}

std::optional<std::chrono::milliseconds> parse_duration(std::string_view text,
                                                        std::chrono::milliseconds least,
                                                        std::chrono::milliseconds most) {
  constexpr std::array<Unit, 4> units{{{"ms", 1}, {"s", 1000}, {"m", 60'000}, {"h", 3'600'000}}};
  const auto milliseconds = parse_quantity(text, units);
  if (!milliseconds || *milliseconds < static_cast<double>(least.count()) ||
      *milliseconds > static_cast<double>(most.count()))
    return std::nullopt;
  return std::chrono::milliseconds(std::llround(*milliseconds));
}

std::optional<std::size_t> parse_size(std::string_view text, std::size_t least, std::size_t most) {
  constexpr std::array<Unit, 4> units{{{"B", 1}, {"KiB", kib}, {"MiB", mib}, {"GiB", gib}}};
  const auto bytes = parse_quantity(text, units);
  if (!bytes || *bytes < static_cast<double>(least) || *bytes > static_cast<double>(most))
    return std::nullopt;
  return static_cast<std::size_t>(*bytes);
}

template <typename Choice>
Result<Choice> parse_choice(std::string_view text, std::span<const std::string_view> names) {
  const auto name =
      std::ranges::find_if(names, [&](std::string_view one) { return boost::iequals(one, text); });
  if (name == names.end()) return failure(fmt::format("use one of {}", fmt::join(names, ", ")));
  return static_cast<Choice>(name - names.begin());
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::ranges::iota(row, 0UZ);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t column = 1; column < row.size(); ++column) {
      const bool same = std::tolower(static_cast<unsigned char>(letter)) == to[column - 1];
      const std::size_t best = std::min({diagonal + (same ? 0 : 1), row[column] + 1, row[column - 1] + 1});
      diagonal = std::exchange(row[column], best);
    }
  }
  return row.back();
}

}  // namespace

Result<std::string> expand_variables(std::string_view text) {
  std::string result;
  for (std::size_t open = text.find("${"); open != std::string_view::npos; open = text.find("${")) {
    const std::size_t close = text.find('}', open);
    if (close == std::string_view::npos)
      return failure("'${' is not closed; write ${NAME} or ${NAME:-default}");
    const std::string_view reference = text.substr(open + 2, close - open - 2);
    if (reference.contains("${")) {
      return failure("variables do not nest; write ${NAME} or ${NAME:-default}");
    }
    const std::size_t separator = reference.find(":-");
    const std::string name(reference.substr(0, separator));
    const char* const value = std::getenv(name.c_str());
    result += text.substr(0, open);
    if (separator != std::string_view::npos && (value == nullptr || *value == '\0')) {
      result += reference.substr(separator + 2);
    } else if (value != nullptr) {
      result += value;
    } else {
      return failure(fmt::format(
          "the variable {} is not set; set it, or give a default with ${{NAME:-default}}", quote(name)));
    }
    text.remove_prefix(close + 1);
  }
  return result.append(text);
}

Result<std::size_t> parse_count(std::string_view text, std::size_t most) {
  const auto count = parse_number<std::size_t>(text);
  if (!count || *count < 1 || *count > most)
    return failure(fmt::format("use a whole number from 1 to {}", most));
  return *count;
}

Result<double> parse_weight(std::string_view text) {
  const auto weight = parse_number<double>(text);
  if (!weight || !std::isfinite(*weight) || *weight < 0 || *weight > 1e9) {
    return failure("use a number from 0 to 1000000000, such as 1, 2 or 0.5");
  }
  return std::abs(*weight);
}

Result<std::chrono::milliseconds> parse_timeout(std::string_view text) {
  if (const auto timeout = parse_duration(text, 1ms, 10min)) return *timeout;
  return failure("use a duration with a unit, from 1ms to 10m, such as 250ms or 1s");
}

Result<std::chrono::milliseconds> parse_linger(std::string_view text) {
  if (const auto linger = parse_duration(text, 1ms, 720h)) return *linger;
  return failure("use a duration with a unit, from 1ms to 720h, such as 30s or 10m");
}

Result<std::chrono::milliseconds> parse_refresh(std::string_view text) {
  if (const auto refresh = parse_duration(text, 100ms, 24h)) return *refresh;
  return failure("use a duration with a unit, from 100ms to 24h, such as 5s");
}

Result<std::chrono::milliseconds> parse_drain_period(std::string_view text) {
  if (const auto period = text == "0" ? 0ms : parse_duration(text, 0ms, 1h)) return *period;
  return failure("use a duration with a unit, from 0s to 1h, such as 5s");
}

Result<std::chrono::milliseconds> parse_near_ttl(std::string_view text) {
  if (const auto ttl = parse_duration(text, 1ms, 1h)) return *ttl;
  return failure("use a duration with a unit, from 1ms to 1h, such as 100ms or 1s");
}

Result<std::size_t> parse_near_size(std::string_view text) {
  if (const auto size = parse_size(text, mib, 1024 * gib)) return *size;
  return failure("use a size in MiB or GiB, from 1MiB to 1024GiB, such as 64MiB");
}

// Loads are estimated from samples, which cannot hold a closer bound.
Result<std::optional<double>> parse_load_bound(std::string_view text) {
  if (const Result<bool> is_on = parse_switch(text))
    return *is_on ? std::optional(default_load_bound) : std::nullopt;
  const auto factor = parse_number<double>(text);
  if (factor >= 1.1 && factor <= 100) return factor;
  return failure("use a number from 1.1 to 100, such as 1.25, or false");
}

Result<ShowKeys> parse_show_keys(std::string_view text) {
  if (const Result<bool> is_on = parse_switch(text)) return *is_on ? ShowKeys::everywhere : ShowKeys::nowhere;
  return parse_choice<ShowKeys>(text, std::to_array<std::string_view>({"loopback", "always", "never"}));
}

Result<bool> parse_switch(std::string_view text) {
  const auto is_text = [&](std::string_view word) { return boost::iequals(word, text); };
  if (std::ranges::any_of(std::array{"false", "no", "off", "none"}, is_text)) return false;
  if (std::ranges::any_of(std::array{"true", "yes", "on"}, is_text)) return true;
  return failure("use true or false");
}

Result<std::size_t> parse_value_size(std::string_view text) {
  if (const auto size = parse_size(text, kib, gib)) return *size;
  return failure("use a size in B, KiB, MiB or GiB, from 1KiB to 1GiB, such as 32MiB");
}

Result<std::size_t> parse_memory_size(std::string_view text) {
  if (const auto size = parse_size(text, 16 * mib, 1024 * gib)) return *size;
  return failure("use a size in MiB or GiB, from 16MiB to 1024GiB, such as 256MiB");
}

Result<std::string> parse_name(std::string_view text) {
  if (text.contains(" - "))
    return failure("it holds ' - '; line up the dashes of the list, and close any quote");
  // YAML folds the rest of the file into a string whose quote is not closed, and that ends in a space.
  if (text.empty() || text.size() > 255 || text.starts_with(' ') || text.ends_with(' ') ||
      std::ranges::any_of(text, is_control)) {
    return failure("use 1 to 255 bytes with no control character or outer space, and close any quote");
  }
  if (!is_utf8(text)) return failure("it is not UTF-8; save the file in that encoding");
  return std::string(text);
}

Result<HashKind> parse_hash(std::string_view text) {
  return parse_choice<HashKind>(text, hash_names);
}

Result<HashKind> parse_hash_for(std::string_view text, bool is_ketama) {
  Result<HashKind> kind = parse_hash(text);
  if (kind && KeyHash{*kind}.is_ketama() == is_ketama) return kind;
  if (!is_ketama)
    return failure(kind ? "it goes with 'distribution: ketama'; set that, or use murmur3 or xxh3"
                        : "use murmur3 or xxh3");
  const std::span names = std::span(hash_names).subspan(static_cast<std::size_t>(HashKind::md5));
  return failure(fmt::format("with ketama, use one of {}", fmt::join(names, ", ")));
}

Result<bool> parse_is_ketama(std::string_view distribution) {
  if (distribution != "ring" && distribution != "ketama") return failure("use ring or ketama");
  return distribution == "ketama";
}

Result<std::string> parse_prefix(std::string_view text) {
  if (text.empty() || text.size() > 128 || text.contains(' ') || std::ranges::any_of(text, is_control))
    return failure("use 1 to 128 bytes with no space or control character");
  if (text.ends_with('*')) return failure("a prefix is not a pattern; remove the '*'");
  return std::string(text);
}

bool is_pool_name(std::string_view text) {
  const auto fits = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '.' || letter == '-' ||
           letter == '_';
  };
  return !text.empty() && text.size() <= 64 && std::ranges::all_of(text, fits);
}

Result<std::optional<HashTag>> parse_hash_tag(std::string_view text) {
  if (text.empty()) return std::optional<HashTag>{};
  const auto is_visible = [](char letter) { return letter > ' ' && letter <= '~'; };
  if (text.size() != 2 || !std::ranges::all_of(text, is_visible)) {
    return failure("use an opening and a closing character in quotes, such as \"{}\"");
  }
  return std::optional{HashTag{text[0], text[1]}};
}

Result<Address> parse_memcached_address(std::string_view text) {
  return parse_address(text, default_memcached_port);
}

Result<std::optional<Address>> parse_admin(std::string_view text) {
  // None of YAML's words for a boolean may pass for a host name.
  if (const Result<bool> on = parse_switch(text)) return *on ? ProcessConfig{}.admin : std::nullopt;
  const Result<Address> address = parse_address(text, default_admin_port);
  if (!address) return std::unexpected(address.error());
  return std::optional{*address};
}

Result<Address> parse_nameserver(std::string_view text) {
  Result<Address> address = parse_address(text, dns_port);
  if (address && address->kind != Address::Kind::ip)
    return failure("use an IP address, such as 127.0.0.1:8600");
  return address;
}

Result<log::Level> parse_log_level(std::string_view text) {
  return parse_choice<log::Level>(text, log::level_names);
}

Result<log::Format> parse_log_format(std::string_view text) {
  return parse_choice<log::Format>(text, log::format_names);
}

std::optional<std::string_view> nearest(std::string_view text, std::span<const std::string_view> choices) {
  text = text.substr(0, 64);
  std::optional<std::string_view> best;
  std::size_t best_distance = std::max<std::size_t>(3, text.size() / 3 + 1);
  for (const std::string_view choice : choices) {
    const std::size_t distance = edit_distance(text, choice);
    if (distance < best_distance) {
      best = choice;
      best_distance = distance;
    }
  }
  return best;
}

}  // namespace mcring
