#include "protocol/binary_parser.h"
#include "protocol/binary_request.h"
#include "protocol/greeting.h"
#include "support/buffers.h"
#include "support/catch.h"

namespace mcring::test {
namespace {

std::string packet(std::uint8_t opcode, const std::string& extras, const std::string& key,
                   const std::string& data = "", std::uint64_t token = 0) {
  const binary::Header header{binary::request_magic,
                              opcode,
                              static_cast<std::uint16_t>(key.size()),
                              static_cast<std::uint8_t>(extras.size()),
                              0,
                              0,
                              static_cast<std::uint32_t>(extras.size() + key.size() + data.size()),
                              0,
                              token};
  return std::string(reinterpret_cast<const char*>(&header), sizeof header) + extras + key + data;
}

TEST_CASE("a packet is incomplete until its last byte, and then becomes one line of text") {
  const std::string ones(8, '\xff');
  const auto [wire, line] = GENERATE_COPY(table<std::string, std::string>({
      {packet(0x11, std::string(8, '\0'), "k", "pear"), "ms k 4 c\r\n"},
      {packet(0x02, ones, "k", "", 9), "ms k 0 F4294967295 T2147483647 C9 c\r\n"},
      {packet(0x0d, "", "a b"), "mg YSBi v f c b k\r\n"},
      {packet(0x16, ones + ones + ones.substr(4), "k"), "ma k v MD D18446744073709551615 c k\r\n"},
      {packet(0x04, "", "k\r"), "md k\r \r\n"},
  }));
  BinaryParser parser;
  RequestStorage storage;
  Request request;
  for (std::size_t size = 0; size < wire.size(); ++size) {
    const Parsed parsed = parser.next(std::string_view(wire).substr(0, size), {}, storage, request);
    REQUIRE((!parsed.complete && parsed.consumed == 0));
  }
  CHECK(parser.next(wire, {}, storage, request).consumed == wire.size());
  CHECK(request.line == line);
}

// A stored format. The digest was computed with PHP's murmur3f.
TEST_CASE("a key that text cannot name is spelt as it always was") {
  KeyStorage storage;
  CHECK(spell_unnameable(repeat("a b", 83), storage) ==
        repeat("a_b", 60) + "~a77c4cdc0ca5b7554c551e0da2d8c939");
}

TEST_CASE("a token file reads the same however it was saved, and a bad line is not quoted") {
  const Logins logins = *parse_logins("\ufeffa:b:c\r\n\r\nd:e");
  CHECK((admits(logins, "a", "b:c") && admits(logins, "d", "e")));
  CHECK_FALSE((admits(logins, "a", "e") || admits(logins, "a", "b") || admits(logins, "", "")));
  for (const char* const text : {"secret", ":secret", "secret:", "a b:secret", "\n"}) {
    const Result<Logins> refused = parse_logins(text);
    CHECK((!refused && !contains(refused.error().message, "secret")));
  }
}

TEST_CASE("a backend gets the password only after it has asked as memcached does") {
  InputBuffer input;
  const auto hear = [&](Greeting& greeting, std::string_view bytes) {
    feed(input, bytes);
    const Greeting::Step step = greeting.receive(input);
    return step.has_ended ? "ended" : step.send + step.error;
  };
  Greeting guarded(Login{"a", "b"});
  CHECK(hear(guarded, "CLIENT_ERROR unauth").empty());
  CHECK(hear(guarded, "enticated\r\n") == "set mcring:login 0 -1 3\r\na b\r\n");
  CHECK(hear(guarded, "STORED\r\n") == "version\r\n");
  CHECK(hear(guarded, "VERSION 1.6.18\r\n") == "ended");
  for (const char* const other :
       {"HTTP/1.1 400 Bad Request\r\n", "VALUE k 0 9\r\n", "VERSION 1\r\nVERSION 1\r\n"}) {
    Greeting stranger(Login{"a", "b"});
    CHECK(hear(stranger, other).starts_with("it answered 'version' with"));
  }
}

}  // namespace
}  // namespace mcring::test
