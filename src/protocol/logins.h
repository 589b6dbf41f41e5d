// User names and passwords, in the format of memcached's token file. No message ever quotes them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace mcring {

struct Login {
  std::string user;
  std::string password;
};

using Logins = std::vector<Login>;

// Each line is USER:PASSWORD. There is at least one.
Result<Logins> parse_logins(std::string_view text);

// Its time does not tell how much of a guess was right.
[[nodiscard]] bool admits(const Logins& logins, std::string_view user, std::string_view password);

}  // namespace mcring
