// One line per event on standard error. Any thread may log, and none waits for the write.
#pragma once

#include <boost/assert/source_location.hpp>
#include <string_view>

namespace mcring::log {

using Origin = const boost::source_location&;

// Control characters in a message are escaped, so it cannot forge another line. Each origin has a limit on
// its rate, so that a flood of one kind of line does not crowd out the others.
void info(std::string_view message, Origin origin = BOOST_CURRENT_LOCATION);
void warning(std::string_view message, Origin origin = BOOST_CURRENT_LOCATION);
void error(std::string_view message, Origin origin = BOOST_CURRENT_LOCATION);

// Waits a moment for the queued lines. False if nobody takes them, in which case a normal exit would hang.
[[nodiscard]] bool drain();

}  // namespace mcring::log
