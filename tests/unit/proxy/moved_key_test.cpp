// The exact steps for a key that moves from backend 0 to backend 1.
#include "board/keys.h"
#include "support/wired_pool.h"

namespace mcring::test {
namespace {

using namespace std::chrono_literals;

constexpr TimePoint licence_end = TimePoint{} + 1s;

struct Moving {
  explicit Moving(Stage stage) { pool.grant(stage, placement_of(0, 1), placement_of(1, 1), licence_end); }

  // Only this backend has been sent anything. Lines end in '|', and the name of the lock is '@'.
  void step(NodeId node, const std::string& request, const std::string& reply) {
    CHECK(pool[1 - node].requests().empty());
    CHECK(pool[node].requests() == expand(request));
    REQUIRE(pool[node].reply(expand(reply), now));
    heard += client.replies(now);
  }

  void lock() { step(0, "ms @ 0 ME T3 c||", "HD c7|"); }
  void unlock(const std::string& reply = "HD|") { step(0, "md @ C7|", reply); }
  void fetch(const std::string& reply, const std::string& flush_due = "EN|") {
    step(0, "mg mcring:default:flush_due t k|mg k v f t c u k|", flush_due + reply);
  }
  void send(const std::string& requests) { client.send(expand(requests), now); }

  [[nodiscard]] bool is_quiet() {
    return pool[0].requests().empty() && pool[1].requests().empty() && pool.router.idle();
  }

  static std::string expand(const std::string& text) {
    std::string bytes;
    for (const char letter : text)
      bytes += letter == '|' ? "\r\n" : (letter == '@' ? keys::lock("k") : std::string{letter});
    return bytes;
  }

  WiredPool pool{2};
  WiredClient client{pool};
  TimePoint now;
  std::string heard;
};

TEST_CASE("a read asks the old owner first, and equal ones share the fetch") {
  Moving moving(Stage::join);
  moving.send("get k k|mg k v q|");
  moving.step(0, "get k|mg k v k|", "END|EN|");
  moving.step(1, "get k|mg k v k|", "VALUE k 0 1|x|END|VA 1 kk|x|");
  CHECK(moving.heard == Moving::expand("VALUE k 0 1|x|VALUE k 0 1|x|END|VA 1|x|"));
  CHECK(moving.is_quiet());
}

TEST_CASE("in join, a write stays at the old owner, and those queued share its lock") {
  Moving moving(Stage::join);
  moving.send("incr k 1 noreply|get k|incr k 1|");
  moving.lock();
  moving.step(1, "md k C18446744073709551615|", "NF|");
  moving.step(0, "incr k 1|get k|incr k 1|", "1|VALUE k 0 1|1|END|2|");
  CHECK(moving.heard.empty());
  moving.unlock();
  CHECK(moving.heard == Moving::expand("VALUE k 0 1|1|END|2|"));
}

TEST_CASE("a write first moves the item, and a token for the original fits the copy") {
  const auto [left, flush_due, expiry] = GENERATE(table<std::string, std::string, std::string>(
      {{"-1", "EN|", "0"}, {"90", "EN|", "90"}, {"-1", "HD t20 kmcring:default:flush_due|", "19"}}));
  Moving moving(Stage::switch_over);
  moving.send("cas k 0 0 1 41|y|");
  moving.lock();
  moving.fetch("VA 1 f123 t" + left + " c41 kk|x|", flush_due);
  moving.step(1, "ms k 1 ME F123 T" + expiry + " c|x|", "HD c5|");
  moving.step(0, "md k|", "HD|");
  moving.step(1, "cas k 0 0 1 5|y|", "STORED|");
  moving.unlock();
  CHECK(moving.heard == "STORED\r\n");
}

TEST_CASE("a copy is stale, or awaits its refill, if the original does") {
  const auto [item, copy] = GENERATE(table<std::string, std::string>({
      {"VA 1 f0 t9 c1 kk X W|x|", "ms k 1 ME F0 T9 c|x|md k I|"},
      {"VA 1 f0 t9 c1 kk Z X|x|", "ms k 1 ME F0 T9 c|x|md k I|mg k R2147483647 c u k|"},
      {"VA 0 f0 t9 c1 kk Z||", "mg k N9 c u k|"},
  }));
  Moving moving(Stage::switch_over);
  moving.send("touch k 5|");
  moving.lock();
  moving.fetch(item);
  CHECK(moving.pool[1].requests() == Moving::expand(copy));
}

TEST_CASE("an item at its end is dropped, and so is a stale one that cannot be copied") {
  Moving moving(Stage::switch_over);
  moving.pool[1].down = true;
  moving.send("touch k 5|");
  moving.lock();
  moving.fetch(GENERATE("VA 1 f0 t0 c1 kk|x|", "VA 1 f0 t9 c1 kk X W|x|"));
  moving.step(0, "md k|", "HD|");
  moving.unlock();
  CHECK(moving.heard == unavailable);
}

TEST_CASE("in drain, a write takes no lock if the old owner has neither the key nor a lock") {
  Moving moving(Stage::drain);
  moving.send("delete k|");
  moving.step(0, "md k C18446744073709551615|mg @ k|", "NF|EN|");
  moving.step(1, "delete k|", "DELETED|");
  moving.send("delete k|");
  moving.step(0, "md k C18446744073709551615|mg @ k|", "NF|HD k@|");
  moving.lock();
  CHECK(moving.heard == "DELETED\r\n");
}

TEST_CASE("in drain, a hit at the old owner moves the key, unless `mg` has read its token") {
  Moving moving(Stage::drain);
  moving.send("mg k c|");
  moving.step(0, "mg k c k|", "HD c4 kk|");
  CHECK(moving.is_quiet());
  moving.send("get k|");
  moving.step(0, "get k|", "VALUE k 0 1|x|END|");
  moving.lock();
  moving.fetch("EN|");
  moving.unlock();
  CHECK(moving.is_quiet());
}

TEST_CASE("in drain, a `gets` is made again after its move, and only once if that fails") {
  Moving moving(Stage::drain);
  moving.send("gets k|");
  moving.step(0, "gets k|", "VALUE k 0 1 4|x|END|");
  moving.step(0, "ms @ 0 ME T3 c||", "NS c0|");
  CHECK(moving.heard.empty());
  moving.step(0, "gets k|", "VALUE k 0 1 5|y|END|");
  CHECK(moving.heard == Moving::expand("VALUE k 0 1 5|y|END|"));
  CHECK(moving.is_quiet());
}

TEST_CASE("a write whose lock was lost, or that ends too late, is undone at both owners and fails") {
  const bool late = GENERATE(false, true);
  Moving moving(Stage::switch_over);
  moving.send("set k 0 0 1|x|");
  moving.lock();
  moving.fetch("EN|");
  moving.step(1, "set k 0 0 1|x|", "STORED|");
  if (late) moving.now = licence_end + timing::overtime;
  moving.unlock(late ? "HD|" : "NF|");
  moving.step(0, "md k|", "NF|");
  moving.step(1, "md k|", "HD|");
  CHECK(moving.heard == unavailable);
}

TEST_CASE("a copy that may yet arrive keeps the lock, and one that was never sent does not") {
  Moving moving(Stage::switch_over);
  const bool sent = GENERATE(true, false);
  moving.pool[1].down = !sent;
  moving.send("incr k 1|");
  moving.lock();
  moving.fetch("VA 1 f0 t-1 c1 kk|x|");
  moving.pool[1].pipeline.fail_all(Failure::backend_down);
  if (!sent) moving.unlock();
  CHECK(moving.heard + moving.client.replies() == unavailable);
  // The retry list deletes the key, and so waits for that lock.
  CHECK(moving.pool[0].requests() == Moving::expand(sent ? "ms @ 0 ME T3 c||" : ""));
}

TEST_CASE("a write waits for another's lock until its deadline") {
  Moving moving(Stage::switch_over);
  moving.send("delete k|");
  for (const auto time : {21ms, 1000ms}) {
    moving.step(0, "ms @ 0 ME T3 c||", "NS c0|");
    CHECK(moving.heard.empty());
    moving.now = TimePoint{} + time;
    moving.heard += moving.client.replies(moving.now);
  }
  CHECK(moving.heard == unavailable);
}

TEST_CASE("a read passes another client's write that waits for the lock, but not its own") {
  Moving moving(Stage::switch_over);
  WiredClient other(moving.pool);
  moving.send("delete k|gets k|");
  other.send("get k\r\n");
  moving.step(0, "ms @ 0 ME T3 c||", "NS c0|");
  moving.step(0, "get k|", "VALUE k 0 1|x|END|");
  CHECK(other.replies() == value("k", "x") + "END\r\n");
  moving.lock();
  CHECK(moving.heard.empty());
}

TEST_CASE("a write that fails without a word takes the old value with it") {
  Moving moving(Stage::drain);
  moving.pool[0].down = true;
  moving.send("set k 0 0 1 noreply|x|get k|");
  moving.step(1, "md k|", "HD|");
  moving.step(1, "get k|", "END|");
  CHECK(moving.heard == "END\r\n");
}

TEST_CASE("only so many values are on their way at once, and a client with many writes must wait") {
  Moving moving(Stage::switch_over);
  const auto count = [&](std::string_view verb) {
    const std::string sent = moving.pool[0].requests();
    std::size_t found = 0;
    for (std::size_t at = 0; (at = sent.find(verb, at)) != std::string::npos; ++at) ++found;
    return found;
  };
  std::string deletes;
  for (int number = 0; number < 1000; ++number) deletes += "delete k" + std::to_string(number) + "|";
  moving.send(deletes);
  REQUIRE(count("ms ") == 256);
  REQUIRE(moving.pool[0].reply(repeat("HD c1\r\n", 256)));
  moving.client.replies();
  CHECK(count(" v f t") == 64);
  REQUIRE(moving.pool[0].reply(repeat("EN\r\n", 2 * 3)));
  moving.client.replies();
  CHECK(count(" v f t") == 3);
}

TEST_CASE("a flush in a handoff goes round twice") {
  Moving moving(Stage::drain);
  moving.send("flush_all|");
  for (const auto time : {0ms, 100ms}) {
    CHECK(moving.client.replies(TimePoint{} + time).empty());
    for (const NodeId node : {0U, 1U}) {
      CHECK(moving.pool[node].requests() == Moving::expand("flush_all|set mcring:default:flushed 0 2 0||"));
      REQUIRE(moving.pool[node].reply("OK\r\nSTORED\r\n"));
    }
    moving.heard += moving.client.replies(TimePoint{} + time);
  }
  CHECK(moving.heard == "OK\r\n");
}

TEST_CASE("a client takes up a new view only when its requests under the old one are answered") {
  WiredPool pool(2);
  pool.grant(Stage::stable, placement_of(0, 1));
  WiredClient client(pool);
  client.send("delete k\r\n");
  pool.grant(Stage::stable, placement_of(1, 1));
  client.send("get k\r\n");
  CHECK(pool[1].requests().empty());
  CHECK(pool.topologies_in_use == 2);
  pool[0].requests();
  REQUIRE(pool[0].reply("DELETED\r\n"));
  CHECK(client.replies() == "DELETED\r\n");
  CHECK(pool[1].requests() == "get k\r\n");
  CHECK(pool.topologies_in_use == 1);
}

TEST_CASE(
    "without a licence requests wait for the timeout and then fail, and a late write counts as failed") {
  WiredPool pool(1);
  pool.grant(Stage::stable, placement_of(0, 1), nullptr, licence_end);
  WiredClient client(pool);
  client.send("delete k\r\nget j\r\n");
  pool[0].requests();
  const TimePoint late = licence_end + timing::overtime;
  REQUIRE(pool[0].reply("DELETED\r\n" + value("j", "x") + "END\r\n", late));
  CHECK(client.replies(late) == std::string(unavailable) + value("j", "x") + "END\r\n");
  client.send("delete k\r\n", late);
  CHECK(client.replies(late + 1s).empty());
  CHECK(client.replies(late + 1s) == unavailable);
  CHECK(pool[0].requests().empty());
}

}  // namespace
}  // namespace mcring::test
