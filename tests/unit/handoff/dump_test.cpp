#include "handoff/dump.h"

#include <vector>

#include "support/buffers.h"
#include "support/catch.h"

namespace mcring::test {
namespace {

using Outcome = Dump::Outcome;

// A byte at a time.
void converse(Dump& dump, std::string_view bytes) {
  InputBuffer input;
  for (const char& byte : bytes) {
    feed(input, {&byte, 1});
    dump.receive(input);
  }
}

std::vector<std::string> take_keys(Dump& dump) {
  std::vector<std::string> keys;
  while (dump.has_items()) keys.push_back(dump.take_item().key);
  return keys;
}

TEST_CASE("a dump yields the decoded keys that are wanted and can be named") {
  Dump dump([](std::string_view key) { return key != "other"; }, 1000);
  converse(dump,
           "OK\r\nkey=big size=5000 flags=0\nkey=other size=1\n"
           "key=a%20%0A%ff exp=-1\nkey=%20" +
               repeat("x", 200) + "\nEND\r\n");

  CHECK(dump.outcome() == Outcome::complete);
  CHECK(dump.take_item().size == 8192);
  CHECK(take_keys(dump) == std::vector<std::string>{"a \n\xff"});
}

TEST_CASE("a dump stops when its room is used up") {
  Dump dump([](std::string_view) { return true; }, 10);
  converse(dump, repeat("key=abc\n", 100) + "END\r\n");
  CHECK(dump.outcome() == Outcome::overflowed);
  CHECK(take_keys(dump).size() == 2);
}

TEST_CASE("only END completes a dump") {
  const auto [line, outcome] = GENERATE(table<std::string, Outcome>({
      {"ERROR metadump not allowed\r\n", Outcome::denied},
      {"CLIENT_ERROR lru crawler disabled\r\n", Outcome::denied},
      {"BUSY currently processing crawler request\r\n", Outcome::put_off},
      {"ERROR locked try again later\r\n", Outcome::put_off},
      {"key=%4\n", Outcome::put_off},
      {"key=" + repeat("x", 251) + "\n", Outcome::put_off},
      {repeat("x", 5000), Outcome::put_off},
  }));
  Dump dump([](std::string_view) { return true; }, 1000);
  converse(dump, line + "END\r\n");
  CHECK(dump.outcome() == outcome);
}

}  // namespace
}  // namespace mcring::test
