// The exact steps for a key of backend 0 that has a copy, '@', on backend 1. What a copy holds is a stored
// format.
#include "board/keys.h"
#include "support/scripted_pool.h"

#include <fmt/core.h>

namespace mcring::test {
namespace {

using namespace std::chrono_literals;

struct Hot : ScriptedPool {
  explicit Hot(HotCopy::State state = HotCopy::State::live) {
    words['@'] = "mcring:default:c:7";
    const KeyId id(pool.router.view()->topology->route(key).position, key);
    pool.spread = {{{id, {.port = 1}, Overflow::whole}, state, 7}};
    pool.grant(Stage::stable, placement_of(0, 2));
  }

  void copy_holds(const std::string& text, const std::string& flags = "f3 t3 c9") {
    step(1, "mg @ v f t c N1 k|", fmt::format("VA {} {} k@|{}|", expand(text).size(), flags, text));
  }
  void copy_is_leased() { step(1, "mg @ v f t c N1 k|", "VA 0 f0 t1 c9 k@ W||"); }
  void owner_holds(const std::string& reply, const std::string& flush_due = "EN|") {
    step(0, "mg $ v f t c k|mg mcring:default:flush_due t k|", reply + flush_due);
  }
  void copy_is_filled(const std::string& text, int life) {
    step(1, fmt::format("ms @ {} C9 F{} T{}|{}|", expand(text).size(), life, life, text), "HD|");
  }
};

TEST_CASE("a copy is filled under a lease that was taken before the owner was read") {
  Hot hot;
  hot.send("get $|");
  hot.copy_is_leased();
  hot.owner_holds("VA 1 f5 t-1 c2 k$|x|");
  hot.copy_is_filled("VA 1 f5 t-1 c2 k$|x", 3);
  CHECK(hot.has_heard("VALUE $ 5 1|x|END|"));
}

TEST_CASE("one read of a copy answers all simple reads that wait, with the life of the original") {
  Hot hot;
  hot.send("get $|mg $ t v O7 k|mg $ s f|");
  hot.copy_holds("VA 1 f5 t100 c2 k$|x", "f3 t1 c9");
  CHECK(hot.has_heard("VALUE $ 5 1|x|END|VA 1 t98 O7 k$|x|HD s1 f5|"));
  CHECK(hot.pool.router.traffic().copy_reads.value() == 3);
}

TEST_CASE("a read that comes after the fetch has gone gets one of its own") {
  Hot hot;
  hot.send("get $|");
  hot.send("get $|");
  hot.copy_holds("VA 1 f0 t-1 c2 k$|x");
  hot.copy_holds("VA 1 f0 t-1 c3 k$|y");
  CHECK(hot.has_heard("VALUE $ 0 1|x|END|VALUE $ 0 1|y|END|"));
}

TEST_CASE("a miss is copied too") {
  Hot hot;
  hot.send("get $|");
  hot.copy_is_leased();
  hot.owner_holds("EN|");
  hot.copy_is_filled("EN k$", 3);
  hot.send("mg $ v O1|mg $ v q|");
  hot.copy_holds("EN k$");
  CHECK(hot.has_heard("END|EN O1|"));
}

TEST_CASE("a copy ends before its original, and before a delayed flush") {
  const auto [left, flush_in, life] =
      GENERATE(table<int, int, int>({{4, 99, 2}, {3, 99, 1}, {2, 99, 0}, {-1, 4, 1}, {99, 3, 0}}));
  const std::string item = fmt::format("VA 1 f0 t{} c2 k$|x", left);
  Hot hot;
  hot.send("get $|");
  hot.copy_is_leased();
  hot.owner_holds(item + "|", fmt::format("HD t{} kmcring:default:flush_due|", flush_in));
  if (life > 0) hot.copy_is_filled(item, life);
  CHECK(hot.has_heard("VALUE $ 0 1|x|END|"));
  CHECK(hot.is_quiet());
}

TEST_CASE("the driver hears of a key that cannot be copied for five seconds") {
  Hot hot;
  for (int second = 0; second <= 5; ++second, hot.now += 1s) {
    CHECK(hot.pool.router.sketch().harvest(1s).complaints.empty());
    hot.send("get $|");
    hot.copy_is_leased();
    hot.owner_holds("VA 1 f0 t2 c2 k$|x|");
    hot.send("get $|");
    hot.step(0, "get $|", "END|");
  }
  CHECK(hot.pool.router.sketch().harvest(1s).complaints ==
        std::set<Complaint>{{7, Complaint::Kind::useless}});
}

TEST_CASE("a read goes to the owner if the copy is fenced, another key's, or out of reach") {
  Hot hot;
  const std::string trouble = GENERATE("", "VA 1 f0 t-1 c2 kother|y", "EN kother", "down");
  hot.pool[1].down = trouble == "down";
  hot.send("get $|");
  if (!hot.pool[1].down) hot.copy_holds(trouble);
  hot.step(0, "get $|", "VALUE $ 0 1|x|END|");
  CHECK(hot.has_heard("VALUE $ 0 1|x|END|"));
}

TEST_CASE("reads that want a token, or more than the item, go to the owner") {
  const std::string request = GENERATE("gets $|", "mg $ v c k|", "mg $ h k|", "mg $ v v k|", "me $|");
  Hot hot;
  hot.send(request);
  CHECK(hot.pool[1].requests().empty());
  CHECK(hot.pool[0].requests() == hot.expand(request));
}

TEST_CASE("a stale item is not copied, and the right to refill it goes to a client") {
  Hot hot;
  hot.send("mg $ v|");
  hot.copy_is_leased();
  hot.owner_holds("VA 1 f0 t-1 c2 k$ X W|x|");
  hot.step(0, "md $ I C2|mg $ v k|", "HD|VA 1 k$ X W|x|");
  CHECK(hot.has_heard("VA 1 X W|x|"));
}

TEST_CASE("a write is acknowledged only once every listed copy is gone") {
  Hot hot(GENERATE(HotCopy::State::coming, HotCopy::State::live, HotCopy::State::going));
  hot.send("set $ 0 0 1|y|get $|");
  hot.step(1, "ms @ 0 T2||", "HD|");
  hot.step(0, "set $ 0 0 1|y|get $|", "STORED|VALUE $ 0 1|y|END|");
  CHECK(hot.has_heard(""));
  hot.step(1, "md @|", "HD|");
  CHECK(hot.has_heard("STORED|VALUE $ 0 1|y|END|"));
}

TEST_CASE("only a live copy is read") {
  Hot hot(GENERATE(HotCopy::State::coming, HotCopy::State::going));
  hot.send("get $|");
  hot.step(0, "get $|", "END|");
}

TEST_CASE("a write whose copy cannot be deleted still runs, but fails, and the copy is not read again") {
  Hot hot;
  hot.pool[1].down = true;
  hot.send("set $ 0 0 1|2|");
  hot.step(0, "set $ 0 0 1|2|", "STORED|");
  CHECK(hot.has_heard(std::string(unavailable)));
  CHECK(hot.pool.router.retries().empty());
  CHECK(hot.pool.router.sketch().harvest(1s).complaints ==
        std::set<Complaint>{{7, Complaint::Kind::out_of_reach}});
  hot.pool.grant(Stage::stable, placement_of(0, 2));
  hot.pool[1].down = false;
  hot.now += 3s;
  hot.send("get $|");
  hot.step(0, "get $|", "VALUE $ 0 1|2|END|");
}

TEST_CASE("a key that still has copies is blocked while its owner has a mark") {
  Hot hot(HotCopy::State::going);
  hot.pool.marks[{.port = 0}] = {Mark::State::back, 7};
  hot.pool.grant(Stage::stable, placement_of(0, 2));
  hot.send("delete $|");
  CHECK(hot.has_heard(std::string(unavailable)));
  CHECK(hot.is_quiet());
}

TEST_CASE("a flush is made twice, since a copy can be filled between two backends' flushes") {
  Hot hot;
  const std::string first_reply = GENERATE("OK\r\n", "SERVER_ERROR no\r\n");
  hot.send("flush_all|");
  for (unsigned pass = 0; pass < 2; ++pass) {
    CHECK(hot.has_heard(""));
    for (const NodeId node : {0U, 1U}) {
      CHECK(hot.pool[node].requests() == "flush_all\r\n");
      REQUIRE(hot.pool[node].reply(pass + node == 0 ? first_reply : "OK\r\n"));
    }
    hot.heard += hot.client.replies(hot.now);
    hot.now += 100ms;
  }
  CHECK(hot.has_heard(first_reply));
}

}  // namespace
}  // namespace mcring::test
