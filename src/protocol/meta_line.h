// The grammar of the meta commands that name a key: mg, ms, md, ma and me.
#pragma once

#include <string_view>

#include "protocol/command_line.h"

namespace mcring {

void parse_meta_line(Command command, std::string_view verb, std::string_view arguments,
                     RequestStorage& storage, CommandLine& parsed);

// What follows the key of a request, without the CRLF.
[[nodiscard]] std::string_view flags_of(std::string_view line);

// The first flag of a request that starts with `letter`, if any. memcached refuses a line with a second.
[[nodiscard]] std::string_view flag_of(std::string_view line, char letter);

}  // namespace mcring
