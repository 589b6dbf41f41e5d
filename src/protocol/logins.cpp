#include "protocol/logins.h"

#include <fmt/core.h>
#include <openssl/crypto.h>

#include <algorithm>

#include "base/printable.h"

namespace mcring {
namespace {

constexpr std::size_t max_login_size = 512;

bool is_same_secret(std::string_view known, std::string_view guess) {
  return known.size() == guess.size() && CRYPTO_memcmp(known.data(), guess.data(), known.size()) == 0;
}

}  // namespace

Result<Logins> parse_logins(std::string_view text) {
  if (text.starts_with("\ufeff")) text.remove_prefix(3);
  Logins logins;
  for (std::size_t number = 1; !text.empty(); ++number) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line.empty()) continue;
    const std::size_t colon = line.find(':');
    if (colon == 0 || colon >= line.size() - 1 || line.find(' ') < colon || line.size() > max_login_size ||
        std::ranges::any_of(line, is_control)) {
      return failure(fmt::format("line {} is not USER:PASSWORD, in up to {} bytes and with no space in USER",
                                 number, max_login_size));
    }
    logins.push_back({std::string(line.substr(0, colon)), std::string(line.substr(colon + 1))});
  }
  if (logins.empty()) return failure("it is empty; write USER:PASSWORD");
  return logins;
}

bool admits(const Logins& logins, std::string_view user, std::string_view password) {
  return std::ranges::count_if(logins, [&](const Login& login) {
           const bool knows_password = is_same_secret(login.password, password);
           return is_same_secret(login.user, user) && knows_password;
         }) > 0;
}

}  // namespace mcring
