// One line per event on standard error. Any thread may log, and none waits for the write.
#pragma once

#include <array>
#include <boost/assert/source_location.hpp>
#include <cstdint>
#include <string>
#include <string_view>

namespace mcring::log {

enum class Level : std::uint8_t { debug, info, warning, error };
inline constexpr std::array<std::string_view, 4> level_names{"debug", "info", "warning", "error"};

enum class Format : std::uint8_t { plain, json };
inline constexpr std::array<std::string_view, 2> format_names{"plain", "json"};

struct Style {
  Level level = Level::info;  // The lowest that is written.
  Format format = Format::plain;
};

void set_style(Style style);

// Starts each line that the calling thread writes.
void set_thread_prefix(std::string prefix);

using Origin = const boost::source_location&;

// Control characters in a message are escaped, so it cannot forge another line. Each origin has a limit on
// its rate, so that a flood of one kind of line does not crowd out the others.
void debug(std::string_view message, Origin origin = BOOST_CURRENT_LOCATION);
void info(std::string_view message, Origin origin = BOOST_CURRENT_LOCATION);
void warning(std::string_view message, Origin origin = BOOST_CURRENT_LOCATION);
void error(std::string_view message, Origin origin = BOOST_CURRENT_LOCATION);

// Waits a moment for the queued lines. False if nobody takes them, in which case a normal exit would hang.
[[nodiscard]] bool drain();

}  // namespace mcring::log
