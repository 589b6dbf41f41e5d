// One line per event on standard error. Any thread may log, and none waits for the write.
#pragma once

#include <string_view>

namespace mcring::log {

// Control characters in a message are escaped, so it cannot forge another line.
void info(std::string_view message);
void warning(std::string_view message);
void error(std::string_view message);

}  // namespace mcring::log
