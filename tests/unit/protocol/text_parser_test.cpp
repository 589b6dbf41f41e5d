#include "protocol/text_parser.h"

#include <random>
#include <vector>

#include "support/buffers.h"
#include "support/catch.h"

namespace mcring::test {
namespace {

using namespace std::string_literals;

std::string describe(const Request& request) {
  const RequestTraits& traits = request.traits;
  if (traits.command == Command::answer) return "answer " + std::string(request.line);
  if (traits.command == Command::close) return "close " + std::string(request.line);
  if (is_retrieval(traits.command)) return "<" + std::string(request.key) + (traits.last_part ? ">." : ">");
  const char* const silence = traits.silence == Silence::noreply ? "noreply " : "quiet ";
  return (traits.silence == Silence::none ? "" : silence) + std::string(request.line) +
         std::string(request.data);
}

// Everything that comes of `wire` when it arrives `step` bytes at a time.
std::string parse(std::string_view wire, std::size_t step = mib, const Limits& limits = {}) {
  TextParser parser;
  RequestStorage storage;
  std::string buffered;
  std::string result;
  for (std::size_t offset = 0; offset < wire.size(); offset += step) {
    buffered += wire.substr(offset, step);
    for (;;) {
      Request request;
      const Parsed parsed = parser.next(buffered, limits, storage, request);
      if (parsed.complete) result += describe(request);
      if (parsed.complete && request.traits.command == Command::close) return result;
      if (!parsed.complete && parsed.consumed == 0) break;
      buffered.erase(0, parsed.consumed);
    }
  }
  return result;
}

const std::vector<std::pair<std::string, std::string>>& examples() {
  const std::string bad_format = "answer CLIENT_ERROR bad command line format\r\n";
  const std::string long_key(251, 'k');
  static const std::vector<std::pair<std::string, std::string>> all{
      {"get a\r\n", "<a>."},
      {" gets  a   b a \n", "<a><b><a>."},
      {"gat 10 a b\r\n", "<a><b>."},
      {"gat 10\r\n", "answer END\r\n"},
      {"get a " + long_key + " b\r\n", bad_format},
      {"get a " + long_key.substr(1) + "\r\n", "<a><" + long_key.substr(1) + ">."},
      {"get a\0b\r\n"s, bad_format},
      {"set  a 007 -1 02 \r\nhi\r\n", "set a 7 -1 2\r\nhi\r\n"},
      {"set a 0 4294967295 1 noreply\r\nx\r\n", "noreply set a 0 -1 1\r\nx\r\n"},
      {"cas a 1 2 0 18446744073709551615\r\n\r\n", "cas a 1 2 0 18446744073709551615\r\n\r\n"},
      {"set a x 0 9\r\nflush_all\r\n", bad_format},
      {"set a\0 0 0 9\r\nflush_all\r\n"s, bad_format},
      {"set " + long_key + " 0 0 9 noreply\r\nflush_all\r\n", "answer "},
      {"cas a 0 0 9\r\nflush_all\r\n", "answer ERROR\r\n"},
      {"set a 0 0 4294967297\r\n", bad_format},
      {"set a 0 0 +1\r\n", bad_format},
      {"set a 0 0 1\r\nxyz", "answer CLIENT_ERROR bad data chunk\r\n"},
      {"delete a 0 noreply\r\n", "noreply delete a\r\n"},
      {"delete noreply\r\n", "delete noreply 0\r\n"},
      {"incr a 0.2\r\n", "answer CLIENT_ERROR invalid numeric delta argument\r\n"},
      {"touch a 5 noreply\r\n", "noreply touch a 5\r\n"},
      {"flush_all \r\n", "flush_all\r\n"},
      {"flush_all 0 noreply\r\n", "noreply flush_all 0\r\n"},
      {"stats items x\r\n", "stats items\r\n"},
      {"verbosity 2\r\n", "answer OK\r\n"},
      {"mg a v\r\n", "mg a v k\r\n"},
      {"mg a q k Oq\r\n", "quiet mg a k Oq\r\n"},
      {"md a qx\r\n", "quiet md a\r\n"},
      {"mg a q q\r\n", "answer CLIENT_ERROR duplicate flag\r\n"},
      {"mg a P" + std::string(2048, 'x') + "\r\n", bad_format},
      {"ms a 1 q T5\r\nx\r\n", "quiet ms a 1 T5\r\nx\r\n"},
      {"ms a 9 !\r\nflush_all\r\n", "answer CLIENT_ERROR invalid flag\r\n"},
      {"ms a 9" + repeat(" P", 17) + "\r\nflush_all\r\n", "answer CLIENT_ERROR options flags too long\r\n"},
      {"ms " + long_key + " 9\r\nflush_all\r\n", bad_format},
      {"mg ! b\r\n", "answer CLIENT_ERROR error decoding key\r\n"},
      {"me a x\r\n", "me a\r\n"},
      {"mn\n", "answer MN\r\n"},
      {"\r\n", "answer ERROR\r\n"},
  };
  return all;
}

TEST_CASE("a request is forwarded in canonical form or answered here, and the next one is not disturbed") {
  for (const auto& [wire, expected] : examples()) {
    CAPTURE(wire);
    CHECK(parse(wire + "get next\r\n") == expected + "<next>.");
  }
}

TEST_CASE("the result does not depend on how the stream is cut") {
  std::string wire;
  for (const auto& example : examples()) wire += example.first;
  for (const std::size_t step : {1U, 2U, 3U, 7U, 100U}) CHECK(parse(wire, step) == parse(wire));
}

TEST_CASE("administrative commands are never forwarded") {
  for (const std::string line :
       {"shutdown", "watch", "slabs reassign 1 2", "lru_crawler metadump all", "cache_memlimit 1",
        "stats detail on", "stats conns", "config get cluster"}) {
    CHECK(parse(line + "\r\n") == "answer ERROR\r\n");
  }
}

TEST_CASE("HTTP and quit close the connection") {
  CHECK(parse("POST / HTTP/1.1\r\nflush_all\r\n") == "close ");

  CHECK(parse("quit\r\nflush_all\r\n") == "close ");
}

TEST_CASE("a value over the limit is skipped, and removes the old one where memcached would") {
  const Limits limits{.value_size = 8};
  const std::string refusal = "answer SERVER_ERROR object too large for cache\r\n";
  const std::size_t step = GENERATE(1U, 1000U);
  CHECK(parse("set a 0 0 8\r\n12345678\r\n", step, limits) == "set a 0 0 8\r\n12345678\r\n");
  CHECK(parse("set a 0 0 9\r\nflush_all\r\nget a\r\n", step, limits) ==
        "noreply delete a 0\r\n" + refusal + "<a>.");
  CHECK(parse("ms YQ== 9 b ME\r\nflush_all\r\n", step, limits) == "noreply md YQ== b\r\n" + refusal);
  CHECK(parse("append a 0 0 9\r\nflush_all\r\n", step, limits) == refusal);
}

TEST_CASE("only a retrieval may have a long line, and that too has a limit") {
  const Limits limits{.retrieval_line = 1000, .other_line = 100};
  const std::string too_long = "close CLIENT_ERROR line too long\r\n";
  CHECK(parse("get" + repeat(" a", 400) + "\r\n", 7, limits) == repeat("<a>", 400) + ".");
  CHECK(parse("get" + repeat(" a", 600), 7, limits) == too_long);
  CHECK(parse("delete" + repeat(" a", 60), 7, limits) == too_long);
}

TEST_CASE("a retrieval of too many keys is refused, and the next request is not disturbed") {
  CHECK(parse("get a  b  c\r\nget a b c d\r\nget e\r\n", 7, {.keys = 3}) ==
        "<a><b><c>.answer CLIENT_ERROR too many keys\r\n<e>.");
}

TEST_CASE("mangled input yields only lines that a backend reads as one command") {
  std::mt19937 random(1);
  for (int round = 0; round < 20'000; ++round) {
    std::string wire = examples()[random() % examples().size()].first;
    for (auto edits = random() % 4; edits > 0; --edits) {
      wire.insert(random() % wire.size(), 1, "  \r\0qkb19-"[random() % 10]);
    }
    TextParser parser;
    RequestStorage storage;
    Request request;
    if (!parser.next(wire, {}, storage, request).complete || !names_key(request.traits.command)) continue;
    CAPTURE(wire);
    const std::string_view line = is_retrieval(request.traits.command) ? request.key : request.line;
    const bool sound = !request.key.empty() && request.key.size() <= max_key_size && !contains(line, "\0"s) &&
                       line.size() <= max_backend_line && line.find('\n') >= line.size() - 1 &&
                       !line.ends_with(" noreply\r\n");
    REQUIRE(sound);
  }
}

TEST_CASE("a base64 key is decoded as laxly as memcached does it") {
  const auto [text, key] = GENERATE(table<std::string, std::string>({
      {"Zm9v", "foo"},
      {"Zm.9v", "foo"},
      {"Zg==", "f"},
      {"Zh==", "f"},
      {"Zm8=", "fo"},
      {"Zg==Zm9v", "f"},
      {"AP8=", "\0\xff"s},
      {"Zm9", ""},
      {"Z===", ""},
      {"!", ""},
  }));
  KeyStorage storage;
  CHECK(decode_base64_key(text, storage) == key);
}

}  // namespace
}  // namespace mcring::test
