#include "support/catch.h"
#include "support/wired_pool.h"

namespace mcring::test {
namespace {

using namespace std::chrono_literals;

TEST_CASE("the gets of many clients go out as one line, and each gets its own values") {
  WiredPool pool(1);
  WiredClient first(pool);
  WiredClient second(pool);
  first.send("get a b\r\n");
  second.send("set x 0 0 1\r\n1\r\nget c\r\nget a\r\n");
  CHECK(pool[0].requests() == "set x 0 0 1\r\n1\r\nget a b c\r\n");
  REQUIRE(pool[0].reply("STORED\r\n" + value("a", "1") + "END\r\n"));
  CHECK(first.replies() == value("a", "1") + "END\r\n");
  CHECK(second.replies() == "STORED\r\nEND\r\n" + value("a", "1") + "END\r\n");
  CHECK(pool[0].pipeline.idle());
}

TEST_CASE("equal reads share a fetch only while it is unsent, and no write has come between") {
  WiredPool pool(1);
  WiredClient first(pool);
  WiredClient second(pool);
  first.send("get a\r\n");
  CHECK(pool[0].requests() == "get a\r\n");
  second.send("get a b\r\n");
  first.send("get b a\r\ndelete a\r\n");
  second.send("get a\r\n");
  CHECK(pool[0].requests() == "get a b\r\ndelete a\r\nget a\r\n");
  REQUIRE(pool[0].reply(value("a", "1") + "END\r\n" + value("a", "2") + "END\r\nDELETED\r\nEND\r\n"));
  CHECK(first.replies() == value("a", "1") + "END\r\n" + value("a", "2") + "END\r\nDELETED\r\n");
  CHECK(second.replies() == value("a", "2") + "END\r\nEND\r\n");
  CHECK(pool[0].pipeline.traffic().shared_reads.value() == 2);
}

TEST_CASE("reads that memcached could answer differently share nothing") {
  const std::string wire =
      GENERATE("mg a v k\r\nmg a v f k\r\n", "mg a h k\r\nmg a h k\r\n", "mg a l k\r\nmg a l k\r\n",
               "mg a N5 k\r\nmg a N5 k\r\n", "gat 5 a a\r\n", "me a\r\nme a\r\n");
  WiredPool pool(1);
  WiredClient client(pool);
  client.send(wire);
  CHECK(pool[0].requests() == wire);
}

TEST_CASE("of reads that share a stale item, only the first may refill it") {
  WiredPool pool(1);
  WiredClient client(pool);
  client.send("mg a v\r\nmg a v\r\nmg a v q\r\n");
  CHECK(pool[0].requests() == "mg a v k\r\n");
  REQUIRE(pool[0].reply("VA 1 ka X W\r\n1\r\n"));
  CHECK(client.replies() == "VA 1 X W\r\n1\r\nVA 1 Z X\r\n1\r\nVA 1 Z X\r\n1\r\n");
}

TEST_CASE("a shared fetch outlives the client that began it, and is made again for all if it is lost") {
  WiredPool pool(1);
  WiredClient first(pool);
  WiredClient second(pool);
  first.send("get a\r\n");
  second.send("get a a\r\n");
  first.pipeline.abandon();
  if (GENERATE(false, true)) {
    pool[0].pipeline.fail_all(Failure::connection_lost);
    CHECK(second.replies().empty());
  }
  CHECK(pool[0].requests() == "get a\r\n");
  REQUIRE(pool[0].reply(value("a", "1") + "END\r\n"));
  CHECK(second.replies() == value("a", "1") + value("a", "1") + "END\r\n");
}

TEST_CASE("requests for one key never pass each other") {
  const std::string wire = GENERATE("get a\r\ndelete a\r\nget a\r\n", "gets a\r\nget a\r\ngets a\r\n",
                                    "get a\r\nmd YQ== b\r\n", "gat 5 a\r\ngat 6 b\r\n");
  WiredPool pool(1);
  WiredClient client(pool);
  client.send(wire);
  CHECK(pool[0].requests() == wire);
}

TEST_CASE("a long gat is split into lines that memcached accepts") {
  WiredPool pool(1);
  WiredClient client(pool);
  const std::string key = " " + std::string(250, 'k');
  warm_up(pool, client);
  client.send("gats 5" + repeat(key, 20) + "\r\n");
  CHECK(pool[0].requests() ==
        repeat("gats 5" + repeat(key, 8) + "\r\n", 2) + "gats 5" + repeat(key, 4) + "\r\n");
  REQUIRE(pool[0].reply("END\r\nEND\r\nEND\r\n"));
  CHECK(client.replies() == "END\r\n");
}

TEST_CASE("the key that proves a meta reply is shown only to a client that asked for it") {
  WiredPool pool(1);
  WiredClient client(pool);
  warm_up(pool, client);
  client.send("mg a v Ok\r\nmg a v\r\nmg a k\r\nma a\r\nmg b\r\n");
  CHECK(pool[0].requests() == "mg a v Ok k\r\nmg a v k\r\nmg a k\r\nma a k\r\nmg b k\r\n");
  REQUIRE(pool[0].reply(
      "VA 1 Ok ka W\r\nx\r\nVA 1 kYQ== b Z\r\nx\r\nHD ka\r\nCLIENT_ERROR no key here\r\nEN kb\r\n"));
  CHECK(client.replies() == "VA 1 Ok W\r\nx\r\nVA 1 Z\r\nx\r\nHD ka\r\nCLIENT_ERROR no key here\r\nEN\r\n");
}

TEST_CASE("a binary key that comes back raw is not taken for the end of the reply") {
  WiredPool pool(1);
  WiredClient client(pool);
  // The keys are "a b" and "x\r\nEND\r\n".
  client.send("mg YSBi b v\r\nmg eA0KRU5EDQo= b v\r\nmg eA0KRU5EDQo= b k\r\nme eA0KRU5EDQo= b\r\n");
  pool[0].requests();
  const std::string_view replies =
      "VA 1 ka b\r\n1\r\nVA 1 kx\r\nEND\r\n W\r\n2\r\nHD keA0KRU5EDQo= b\r\nME x\r\nEND\r\n exp=-1\r\n";
  for (std::size_t index = 0; index < replies.size(); ++index)
    REQUIRE(pool[0].reply(replies.substr(index, 1)));
  CHECK(client.replies() == "VA 1\r\n1\r\nVA 1 W\r\n2\r\nHD keA0KRU5EDQo= b\r\nME x\r\nEND\r\n exp=-1\r\n");
}

TEST_CASE("a reply that does not fit its request reaches no client") {
  const auto [request, reply] = GENERATE(table<std::string, std::string>({
      {"", "END\r\n"},
      {"get a\r\n", value("b", "secret")},
      {"get a\r\n", "STORED\r\n"},
      {"get a\r\n", "SERVER_ERROR out of memory writing get response\r\n"},
      {"get a\r\nget a\r\n", value("a", "1") + value("a", "1") + value("a", "secret")},
      {"get a b\r\n", value("b", "1") + value("a", "secret")},
      {"mg a v\r\n", "VA 6 kb\r\nsecret\r\n"},
      {"mg a v\r\n", "VA 6\r\nsecret\r\n"},
      {"mg a v\r\n", "EN kb\r\n"},
      {"delete a\r\n", "STORED\r\n"},
      {"delete a\r\n", "SERVER_ERROR out of memory writing get response\r\n"},
      {"incr a 1\r\n", "ERROR Too many open connections\r\n"},
      {"ms a 1\r\nx\r\n", "ERROR\r\n"},
  }));
  CAPTURE(request, reply);
  WiredPool pool(1);
  WiredClient client(pool);
  client.send(request);
  pool[0].requests();
  CHECK_FALSE(pool[0].reply(reply));
  pool[0].pipeline.fail_all(Failure::backend_down);
  CHECK_FALSE(contains(client.replies(), "secret"));
  CHECK(client.pipeline.idle());
}

TEST_CASE("a client that leaves keeps its place in line") {
  WiredPool pool(1);
  WiredClient stays(pool);
  WiredClient(pool).send("incr a 1\r\n");
  stays.send("incr a 1\r\n");
  CHECK(pool[0].requests() == "incr a 1\r\nincr a 1\r\n");
  REQUIRE(pool[0].reply("1\r\n2\r\n"));
  CHECK(stays.replies() == "2\r\n");
}

TEST_CASE("the deadline is that of the oldest request, also when a later one goes first") {
  WiredPool pool(1);
  WiredClient client(pool);
  const TimePoint start;
  CHECK(pool[0].pipeline.deadline() == never);
  client.send("get a\r\n", start);
  client.send("delete b\r\n", start + 100ms);
  CHECK(pool[0].requests() == "delete b\r\nget a\r\n");
  client.send("get c\r\n", start + 200ms);
  CHECK(pool[0].pipeline.deadline() == start + 1s);
  REQUIRE(pool[0].reply("DELETED\r\nEND\r\n"));
  CHECK(pool[0].pipeline.deadline() == start + 1200ms);
}

TEST_CASE("a batch waits only while the backend has work") {
  WiredPool pool(1);
  WiredClient client(pool);
  client.send("delete a\r\n");
  CHECK(pool[0].pipeline.batch_is_due());
  pool[0].requests();
  client.send("delete b\r\n");
  CHECK_FALSE(pool[0].pipeline.batch_is_due());
  REQUIRE(pool[0].reply("DELETED\r\n"));
  CHECK(pool[0].pipeline.batch_is_due());
}

TEST_CASE("a backend that reads nothing slows its writers down, and then refuses them") {
  WiredPool pool(1);
  const std::string set = "set a 0 0 1000000\r\n" + std::string(1'000'000, 'x') + "\r\n";
  std::size_t paused = 0;
  std::string refusal;
  for (int clients = 0; clients < 300 && refusal.empty(); ++clients) {
    WiredClient client(pool);
    client.send(set);
    if (!client.pipeline.wants_input()) ++paused;
    refusal = client.replies();
  }
  CHECK(paused > 200);
  CHECK(refusal == "SERVER_ERROR backend unavailable\r\n");
  CHECK(pool[0].pipeline.release().size() < BackendPipeline::max_bytes + set.size());
}

}  // namespace
}  // namespace mcring::test
