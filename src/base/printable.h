// Makes text from outside safe to show in a log line or on a terminal.
#pragma once

#include <string>
#include <string_view>

namespace mcring {

[[nodiscard]] bool is_control(char letter);
[[nodiscard]] bool is_utf8(std::string_view text);

// `text` with each control character written as \xNN.
[[nodiscard]] std::string printable(std::string_view text);

// `text` in quotes, printable, and cut short if it is long.
[[nodiscard]] std::string quote(std::string_view text);

}  // namespace mcring
