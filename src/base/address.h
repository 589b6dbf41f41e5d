// A TCP or Unix socket address as people write it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"

namespace mcring {

struct Address {
  enum class Kind : std::uint8_t { ip, host_name, unix_path };

  Kind kind = Kind::ip;
  std::string host;  // The path, for a Unix socket.
  std::uint16_t port = 0;

  // One spelling per address: "10.0.0.1:11211", "[::1]:11211" or "unix:/run/a.sock".
  [[nodiscard]] std::string to_string() const;
  [[nodiscard]] bool is_ipv6() const { return kind == Kind::ip && host.contains(':'); }
  auto operator<=>(const Address&) const = default;  // NOLINT(modernize-use-nullptr): it misreads this.
};

// The error says what is wrong and how to write it.
Result<Address> parse_address(std::string_view text, std::uint16_t default_port);

}  // namespace mcring
