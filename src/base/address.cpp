#include "base/address.h"

#include <arpa/inet.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/split.hpp>
#include <cctype>
#include <optional>
#include <vector>

#include "base/printable.h"
#include "base/text.h"

namespace mcring {
namespace {

constexpr std::string_view unix_prefix = "unix:";

std::optional<std::string> canonical_ip(int family, std::string_view text) {
  in6_addr binary{};
  std::array<char, INET6_ADDRSTRLEN> spelled{};
  if (inet_pton(family, std::string(text).c_str(), &binary) != 1) return std::nullopt;
  return inet_ntop(family, &binary, spelled.data(), spelled.size());
}

Result<Address> parse_unix_path(std::string_view path) {
  if (path.empty()) return failure("the path is missing; write it as unix:/run/memcached.sock");
  if (path.size() >= sizeof(sockaddr_un::sun_path)) {
    return failure("a socket path holds at most 107 bytes; use a shorter one");
  }
  if (!is_utf8(path)) return failure("the path is not UTF-8; use one that is");
  return Address{Address::Kind::unix_path, std::string(path), 0};
}

Result<Address> parse_host(std::string_view host, std::uint16_t port) {
  if (host.starts_with('[')) {
    const auto ip =
        host.ends_with(']') ? canonical_ip(AF_INET6, host.substr(1, host.size() - 2)) : std::nullopt;
    if (!ip) return failure("the brackets do not hold an IPv6 address; write it as \"[::1]:11211\"");
    return Address{Address::Kind::ip, *ip, port};
  }
  if (host.find_first_not_of("0123456789") == std::string_view::npos) {
    return failure("the host is missing; write it as 127.0.0.1:11211");
  }
  if (host.find_first_not_of("0123456789.") == std::string_view::npos) {
    const auto ip = canonical_ip(AF_INET, host);
    if (!ip) return failure("an IPv4 address has four numbers from 0 to 255; write it as 10.0.0.1:11211");
    return Address{Address::Kind::ip, *ip, port};
  }
  std::string name;
  for (const char letter : host) {
    const auto byte = static_cast<unsigned char>(letter);
    if (std::isalnum(byte) == 0 && letter != '.' && letter != '-' && letter != '_') {
      return failure("a host name holds only letters, digits, '.', '-' and '_'; write it as HOST:PORT");
    }
    name += static_cast<char>(std::tolower(byte));
  }
  const auto is_bad_label = [](const auto& label) { return label.empty() || label.size() > 63; };
  std::vector<std::string> labels;
  boost::split(labels, name.ends_with('.') ? name.substr(0, name.size() - 1) : name,
               [](char letter) { return letter == '.'; });
  if (name.size() > 254 || std::ranges::any_of(labels, is_bad_label))
    return failure("a host name has 1 to 63 characters between its dots, and 253 in all; correct it");
  return Address{Address::Kind::host_name, name, port};
}

}  // namespace

std::string Address::to_string() const {
  if (kind == Kind::unix_path) return std::string(unix_prefix) + host;
  return (is_ipv6() ? "[" + host + "]" : host) + ":" + std::to_string(port);
}

Result<Address> parse_address(std::string_view text, std::uint16_t default_port) {
  // Slips of indentation or quoting make YAML fold several lines into one value, with spaces between.
  if (text.find_first_of(" ,") != std::string_view::npos) {
    return failure(
        "it holds a space or comma; close any quote, and put several addresses in a list whose dashes line "
        "up");
  }
  if (text.starts_with('-'))
    return failure("it starts with a dash; put a space after the dash of a list item");
  if (std::ranges::any_of(text, is_control)) return failure("it holds a control character; remove that");
  if (text.starts_with(unix_prefix)) return parse_unix_path(text.substr(unix_prefix.size()));
  if (text.starts_with('/'))
    return failure("a socket path needs a prefix; write it as unix:" + std::string(text));
  if (text.contains("://")) return failure("it is a URL; write it as HOST:PORT");
  const std::size_t colon = text.find(':', text.starts_with('[') ? text.find(']') : 0);
  if (colon == std::string_view::npos) return parse_host(text, default_port);

  const std::string_view port_text = text.substr(colon + 1);
  if (port_text.contains(':')) {
    return failure("it has several colons; write HOST:PORT with no weight, and IPv6 as \"[::1]:11211\"");
  }
  const auto port = parse_number<std::uint16_t>(port_text);
  if (!port || *port == 0) return failure("the port is not valid; use a number from 1 to 65535");
  return parse_host(text.substr(0, colon), *port);
}

}  // namespace mcring
