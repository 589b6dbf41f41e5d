#include <algorithm>

#include "support/catch.h"
#include "support/wired_pool.h"

namespace mcring::test {
namespace {

std::size_t keys_in(const std::string& requests) {
  return static_cast<std::size_t>(std::ranges::count(requests, ' '));
}

TEST_CASE("replies keep the order of the requests, whichever backend is faster") {
  WiredPool pool(2);
  WiredClient client(pool);
  const std::string slow = pool.key(0);
  const std::string fast = pool.key(1);
  client.send("get " + slow + " " + fast + "\r\nmn\r\n");
  pool[0].requests();
  pool[1].requests();
  REQUIRE(pool[1].reply(value(fast, "2") + "END\r\n"));
  CHECK(client.replies().empty());
  REQUIRE(pool[0].reply(value(slow, "1") + "END\r\n"));
  CHECK(client.replies() == value(slow, "1") + value(fast, "2") + "END\r\nMN\r\n");
}

TEST_CASE("a dead backend's keys are left out, its writes fail, and so does a flush") {
  WiredPool pool(2);
  WiredClient client(pool);
  pool[0].down = true;
  const std::string lost = pool.key(0);
  const std::string kept = pool.key(1);
  client.send("get " + kept + " " + lost + "\r\ndelete " + lost + "\r\nflush_all\r\n");
  pool[1].requests();
  REQUIRE(pool[1].reply(value(kept, "1") + "END\r\n"));
  CHECK(client.replies() == value(kept, "1") + "END\r\nSERVER_ERROR backend unavailable\r\n");
  CHECK(pool[1].requests() == "flush_all\r\n");
  REQUIRE(pool[1].reply("OK\r\n"));
  CHECK(client.replies() == "SERVER_ERROR backend unavailable\r\n");
}

TEST_CASE("nothing passes a flush") {
  WiredPool pool(1);
  WiredClient client(pool);
  client.send("get a\r\nflush_all noreply\r\nget b\r\n");
  for (const auto& [request, reply] :
       {std::pair{"get a\r\n", "END\r\n"}, {"flush_all\r\n", "OK\r\n"}, {"get b\r\n", "END\r\n"}}) {
    CHECK(pool[0].requests() == request);
    REQUIRE(pool[0].reply(reply));
    client.replies();
  }
  CHECK(client.pipeline.idle());
}

TEST_CASE("clients cannot touch mcring's own keys") {
  WiredPool pool(1);
  WiredClient client(pool);
  client.send("get mcring:a\r\nmg bWNyaW5nOmE= b v\r\nset mcring: 0 0 1\r\nx\r\nmd bWNyaW5nOmE= b q\r\n");
  CHECK(pool[0].requests().empty());
  CHECK(client.replies() ==
        "END\r\nEN\r\n" + repeat("CLIENT_ERROR keys that start with mcring: are reserved\r\n", 2));
}

TEST_CASE("after a lost connection a read is tried once more, and nothing else is") {
  WiredPool pool(1);
  WiredClient client(pool);
  client.send("get a b\r\nincr b 1\r\ngat 5 c\r\n");
  pool[0].pipeline.fail_all(Failure::connection_lost);
  CHECK(client.replies().empty());
  CHECK(pool[0].requests() == "get a\r\n");
  pool[0].pipeline.fail_all(Failure::connection_lost);
  CHECK(client.replies() == "END\r\nSERVER_ERROR backend unavailable\r\nEND\r\n");
  CHECK(pool[0].requests().empty());
}

TEST_CASE("a read is not tried again after its client's write to that key was lost") {
  WiredPool pool(1);
  WiredClient client(pool);
  client.send("delete a noreply\r\nget a\r\n");
  pool[0].pipeline.fail_all(Failure::connection_lost);
  CHECK(client.replies() == "END\r\n");
  CHECK(pool[0].requests() == "md a\r\n");  // From the retry list.
}

TEST_CASE("quiet mode hides only the unsurprising reply") {
  WiredPool pool(1);
  WiredClient client(pool);
  client.send("mg b q\r\nmg a q\r\nmd a q\r\nmd a q\r\nma a q v\r\nincr a 1 noreply\r\n");
  pool[0].requests();
  REQUIRE(pool[0].reply("EN kb\r\nHD ka\r\nHD\r\nNF\r\nVA 1 ka\r\n1\r\nCLIENT_ERROR no\r\n"));
  CHECK(client.replies() == "HD\r\nNF\r\n");
}

TEST_CASE("requests that came together are answered together") {
  WiredPool pool(1);
  WiredClient client(pool);
  client.send("delete a\r\ndelete b\r\n");
  client.send("delete c\r\n");
  pool[0].requests();
  REQUIRE(pool[0].reply("DELETED\r\n"));
  CHECK(client.pipeline.collect().size() == 9);
  CHECK_FALSE(client.pipeline.output_is_due());
  REQUIRE(pool[0].reply("DELETED\r\n"));
  CHECK(client.pipeline.collect().size() == 18);
  CHECK(client.pipeline.output_is_due());
}

TEST_CASE("the window starts small, and opens when values are small") {
  WiredPool pool(1);
  WiredClient client(pool);
  std::string line = "get";
  for (int number = 0; number < 5000; ++number) line += " k" + std::to_string(number);
  client.send(line + "\r\n");
  CHECK(keys_in(pool[0].requests()) == 32);
  REQUIRE(pool[0].reply("END\r\n"));
  client.replies();
  CHECK(keys_in(pool[0].requests()) == ClientWindow::usual.fetches);
}

TEST_CASE("keys that are named again and again do not open the window") {
  WiredPool pool(1);
  WiredClient client(pool);
  client.send("get" + repeat(" a b c", 5000) + "\r\n");
  CHECK(client.pipeline.unanswered() == 3 + ClientWindow::first_repeats);
  pool[0].requests();
  REQUIRE(pool[0].reply("END\r\n"));
  client.replies();
  CHECK(client.pipeline.unanswered() == 3 + ClientWindow::max_repeats);
}

TEST_CASE("a backend that owes many large values takes one request at a time from each client") {
  WiredPool pool(1);
  WiredClient first(pool);
  WiredClient second(pool);
  first.send("get a\r\n");
  pool[0].requests();
  REQUIRE(pool[0].reply(value("a", std::string(mib, 'x')) + "END\r\n"));
  second.send("get a b c d e f g h i j k l m n o p\r\n");
  CHECK(keys_in(pool[0].requests()) == 8);
  first.replies();
  first.send("get q r s\r\n");
  CHECK(pool[0].requests() == "get q\r\n");
}

TEST_CASE("a client that reads nothing is not served further") {
  WiredPool pool(1);
  WiredClient client(pool);
  warm_up(pool, client);
  client.send(repeat("get a\r\n", 4000));
  pool[0].requests();
  REQUIRE(pool[0].reply(value("a", std::string(100 * kib, 'x')) + "END\r\n"));
  static_cast<void>(client.pipeline.collect());
  client.send("");
  CHECK(pool[0].requests().empty());
  CHECK_FALSE(client.pipeline.wants_input());
}

TEST_CASE("large values that find no room are fetched again, and none is lost or out of order") {
  WiredPool pool(1);
  WiredClient client(pool);
  warm_up(pool, client);
  const std::string padding(mib, 'x');
  std::string request = "get";
  std::string expected;
  for (int index = 0; index < 40; ++index) {
    request += " k" + std::to_string(index);
    expected += value("k" + std::to_string(index), padding);
  }
  client.send(request + "\r\nmn\r\n");

  std::string received;
  std::size_t fetched = 0;
  for (int round = 0; round < 40 && !received.ends_with("MN\r\n"); ++round) {
    const std::string line = pool[0].requests();
    fetched += keys_in(line);
    for (std::size_t at = line.find(' '); at != std::string::npos; at = line.find(' ', at + 1)) {
      REQUIRE(pool[0].reply(value(line.substr(at + 1, line.find_first_of(" \r", at + 1) - at - 1), padding)));
    }
    if (!line.empty()) REQUIRE(pool[0].reply("END\r\n"));
    CHECK(client.pipeline.collect().size() <= ClientWindow::shed_backlog + 2 * mib);
    received += client.replies();
  }
  CHECK(fetched == 40 + 24);
  CHECK((received == expected + "END\r\nMN\r\n"));
}

TEST_CASE("a value is not fetched again if the client has gone on to change it") {
  WiredPool pool(1);
  WiredClient client(pool);
  warm_up(pool, client);
  const std::string values = repeat(value("a", std::string(mib, 'x')), 20) + "END\r\n";
  client.send("get" + repeat(" a", 20) + "\r\ndelete a\r\n");
  pool[0].requests();
  REQUIRE(pool[0].reply(value("a", std::string(mib, 'x')) + "END\r\nDELETED\r\n"));
  CHECK((client.replies() == values + "DELETED\r\n"));
  CHECK(pool[0].requests().empty());
}

}  // namespace
}  // namespace mcring::test
