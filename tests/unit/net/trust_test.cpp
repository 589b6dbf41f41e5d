#include "net/trust.h"

#include "support/catch.h"

namespace mcring::test {
namespace {

Address address(std::string_view text) {
  return *parse_address(text, 11211);
}

TEST_CASE("by default the neighbours of listed backends are trusted, and nothing else") {
  Trust trust;
  trust.add({address("10.1.0.1"), address("[fd00::1]"), address("unix:/run/mc/a"), address("cache")}, true,
            {});
  for (const char* const near : {"10.1.255.9:7", "[fd00::ffff:9]", "unix:/run/mc/b"})
    CHECK(trust.allows(address(near)));
  for (const char* const far :
       {"10.2.0.1", "127.0.0.1", "[fd00:0:0:1::1]", "unix:/run/b", "unix:/run/mc/../b"}) {
    CHECK_FALSE(trust.allows(address(far)));
  }
}

TEST_CASE("a list of networks replaces the neighbours, and what was once listed stays trusted") {
  Trust trust;
  trust.add({address("10.1.0.1")}, true, {});
  trust.add({address("10.1.0.2")}, false, {*parse_subnet("192.168.16.0/20"), *parse_subnet("fd00::/8")});
  for (const char* const allowed : {"10.1.0.1", "10.1.0.2", "192.168.31.255", "[fdab::1]"})
    CHECK(trust.allows(address(allowed)));
  for (const char* const other : {"10.1.0.3", "10.1.0.1:22", "192.168.32.0", "[fe80::1]"})
    CHECK_FALSE(trust.allows(address(other)));
}

}  // namespace
}  // namespace mcring::test
