#include "protocol/tokens.h"

#include "support/buffers.h"
#include "support/catch.h"

namespace mcring::test {
namespace {

TEST_CASE("the salt is taken from the tokens of a request, and from nothing else") {
  const auto [command, line, expected] = GENERATE(table<Command, std::string, std::string>({
      {Command::store, "cas C1005 1 2 3 1005", "cas C1005 1 2 3 5"},
      {Command::store, "cas k 0 0 1 999", "cas k 0 0 1 18446744073709551615"},
      {Command::meta_set, "ms E1005 1 OC1005 C1005 E1007", "ms E1005 1 OC1005 C5 E7"},
      {Command::meta_delete, "md k C0", "md k C0"},
      {Command::meta_arithmetic, "ma k Cx k", "ma k Cx k"},
      {Command::meta_set, "ms k 1 I C1", "ms k 1 I C1"},
      {Command::meta_set, "ms k 1 E1002 C1003 C1004 E1005", "ms k 1 E2 C3 C1004 E1005"},
      {Command::meta_set, "ms k 1 I C998 E999", "ms k 1 I C18446744073709551614 E18446744073709551615"},
  }));
  CHECK(without_salt(command, line + "\r\n", 1000).finish() == expected + "\r\n");
}

TEST_CASE("the salt is added to the token of a reply, and to nothing else") {
  const auto [key, bytes, expected] = GENERATE(table<std::string, std::string, std::string>({
      {"k", "VALUE k 5 2 5\r\n 5\r\n", "VALUE k 5 2 1005\r\n 5\r\n"},
      {"c5", "VA 2 kc5 Oc5 c5 W\r\nc5\r\n", "VA 2 kc5 Oc5 c1005 W\r\nc5\r\n"},
      {"a c5", "HD ka c5 c6\r\n", "HD ka c5 c1006\r\n"},
      {"a\nb", "VA 1 ka\nb c6\r\nv\r\n", "VA 1 ka\nb c1006\r\nv\r\n"},
      {"a\nb", "VA 8 c6\r\n ka\nb c7\r\n", "VA 8 c1006\r\n ka\nb c7\r\n"},
      {"k", "NS c0\r\n", "NS c0\r\n"},
      {"k", "EN\r\n", "EN\r\n"},
      {"k", "ME k exp=-1 cas=5 cls=1\r\n", "ME k exp=-1 cas=1005 cls=1\r\n"},
      {"k", "CLIENT_ERROR c5\r\n", "CLIENT_ERROR c5\r\n"},
  }));
  Reply reply;
  REQUIRE(parse_reply(bytes, reply, key).status == ReplyStatus::complete);
  CHECK(with_salt(reply, key, 1000).view == expected);
  OutputQueue output;
  write_with_salt(Bytes::copy(bytes), key, 1000, output);
  CHECK(drain(output) == expected);
}

TEST_CASE("a large value is not copied for its salt") {
  const std::string value(100'000, 'v');
  const Bytes text = Bytes::copy("VALUE k 0 100000 5\r\n" + value + "\r\n");
  OutputQueue output;
  write_with_salt(text, "k", 1000, output);
  CHECK(output.pieces().back().block == text.block);
  CHECK(drain(output) == "VALUE k 0 100000 1005\r\n" + value + "\r\n");
}

}  // namespace
}  // namespace mcring::test
