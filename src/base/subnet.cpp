#include "base/subnet.h"

#include <arpa/inet.h>

#include <string>

#include "base/text.h"

namespace mcring {
namespace {

constexpr Subnet all_ipv4{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff}, 96};

Subnet widened(Subnet subnet, unsigned prefix) {
  subnet.prefix = prefix;
  for (unsigned bit = prefix; bit < 128; ++bit) {
    subnet.first[bit / 8] &= static_cast<std::uint8_t>(~(0x80U >> (bit % 8)));
  }
  return subnet;
}

}  // namespace

bool Subnet::contains(const Subnet& other) const {
  return other.prefix >= prefix && widened(other, prefix) == *this;
}

Subnet Subnet::neighbourhood() const {
  return widened(*this, all_ipv4.contains(*this) ? all_ipv4.prefix + 16 : 64);
}

Result<Subnet> parse_subnet(std::string_view text) {
  const std::size_t slash = text.find('/');
  const std::string host(text.substr(0, slash));
  const bool ipv6 = host.contains(':');
  const unsigned bits = ipv6 ? 128 : 32;
  const auto length = slash == std::string_view::npos ? bits : parse_number<unsigned>(text.substr(slash + 1));
  Subnet subnet = all_ipv4;
  std::uint8_t* const place = &subnet.first[(128 - bits) / 8];
  if (!length || *length > bits || inet_pton(ipv6 ? AF_INET6 : AF_INET, host.c_str(), place) != 1) {
    return failure("use a network such as 10.0.0.0/8 or \"fd00::/8\"");
  }
  return widened(subnet, 128 - bits + *length);
}

}  // namespace mcring
