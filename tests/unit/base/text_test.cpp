#include "base/text.h"

#include "base/address.h"
#include "base/printable.h"
#include "support/buffers.h"
#include "support/catch.h"

namespace mcring::test {
namespace {

TEST_CASE("a word ends at the first space, whatever bytes come before") {
  using namespace std::string_view_literals;
  std::string_view text = "  a\t\0\xa0! b"sv;
  CHECK(take_word(text) == "a\t\0\xa0!"sv);
  CHECK(take_word(text) == "b");
  CHECK(take_word(text).empty());
}

TEST_CASE("a number is plain digits in range") {
  CHECK(parse_number<std::uint8_t>("007") == 7);
  for (const char* text : {"", "+1", "-1", " 1", "1 ", "1x", "0x1", "256"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_number<std::uint8_t>(text));
  }
}

TEST_CASE("outside text cannot start a line or move the cursor") {
  CHECK(printable("a\nb\x1b[2J\xc3\xa9") == "a\\x0ab\\x1b[2J\xc3\xa9");
  CHECK(quote(std::string(1000, 'x')).size() < 100);
}

TEST_CASE("an address has one spelling") {
  const auto [written, canonical] = GENERATE(table<std::string, std::string>({
      {"10.0.0.1", "10.0.0.1:11211"},
      {"10.0.0.1:1", "10.0.0.1:1"},
      {"Cache-B.internal:65535", "cache-b.internal:65535"},
      {"[::1]", "[::1]:11211"},
      {"[0:0::0001]:7", "[::1]:7"},
      {"unix:/run/a.sock", "unix:/run/a.sock"},
  }));
  CHECK(parse_address(written, 11211)->to_string() == canonical);
}

TEST_CASE("a bad address is refused with its cause") {
  const auto [written, cause] = GENERATE(table<std::string, std::string>({
      {"", "host is missing"},
      {"11211", "host is missing"},
      {":11211", "host is missing"},
      {"127.0", "four numbers"},
      {"10.0.0.256:1", "four numbers"},
      {"a:", "port"},
      {"a:0", "port"},
      {"a:65536", "port"},
      {"a:11211:2", "no weight"},
      {"::1", "IPv6"},
      {"[::1", "IPv6"},
      {"[a]:1", "IPv6"},
      {"a, b", "list"},
      {"a\r\nb", "control character"},
      {"a/b", "letters"},
      {"-a:1", "space after the dash"},
      {"unix:/a - unix:/b", "dashes line up"},
      {"tcp://a:1", "URL"},
      {"/run/a.sock", "unix:/run/a.sock"},
      {"unix:", "path is missing"},
      {"unix:" + std::string(108, 'x'), "107 bytes"},
  }));
  CAPTURE(written);
  const Result<Address> address = parse_address(written, 11211);
  REQUIRE_FALSE(address);
  CHECK(contains(address.error().message, cause));
}

}  // namespace
}  // namespace mcring::test
