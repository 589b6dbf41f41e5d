// A range of IP addresses, as CIDR notation gives it.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/result.h"

namespace mcring {

struct Subnet {
  std::array<std::uint8_t, 16> first{};  // IPv4 is mapped into IPv6.
  unsigned prefix = 128;

  [[nodiscard]] bool contains(const Subnet& other) const;

  // The /16 that it lies in, or for IPv6 the /64.
  [[nodiscard]] Subnet neighbourhood() const;

  auto operator<=>(const Subnet&) const = default;  // NOLINT(modernize-use-nullptr): it misreads this.
};

// An address without a length is a subnet of one.
Result<Subnet> parse_subnet(std::string_view text);

}  // namespace mcring
