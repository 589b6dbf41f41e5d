#include <random>

#include "support/scripted_pool.h"

namespace mcring::test {
namespace {

using namespace std::chrono_literals;

// One worker. Those that are given the same stamps are of one proxy.
struct Near : ScriptedPool {
  explicit Near(const std::shared_ptr<WriteStamps>& stamps = std::make_shared<WriteStamps>(),
                Duration ttl = 100ms) {
    const NearCacheConfig config{{"k"}, std::chrono::duration_cast<std::chrono::milliseconds>(ttl), mib};
    pool.near = std::make_shared<const NearTerms>(config, 2, stamps);
    pool.grant(Stage::stable, placement_of(0, 2));
  }

  void fetch(const std::string& data) {
    send("get $|");
    step(0, "get $|", value(key, data) + "END|");
    CHECK(has_heard(value(key, data) + "END|"));
  }

  [[nodiscard]] bool holds(const std::string& data) {
    send("get $|");
    return is_quiet() && has_heard(value(key, data) + "END|");
  }

  [[nodiscard]] std::uint64_t bytes() { return pool.router.traffic().near_bytes.value(); }
};

TEST_CASE("the near cache's time counts from when a value was asked for") {
  Near near;
  near.send("get $|");
  near.now += 60ms;
  near.step(0, "get $|", "VALUE $ 0 1|x|END|");
  near.heard.clear();
  near.now += 40ms - 1ns;
  CHECK(near.holds("x"));
  near.now += 1ns;
  near.fetch("y");
}

TEST_CASE("the near cache never serves a value that was replaced longer ago than its time") {
  std::mt19937 random(GENERATE(1U, 2U, 3U));
  Near near;
  // Someone else writes the key each millisecond, so a value is the time at which it was current.
  const auto clock = [&] { return near.now.time_since_epoch() / 1ms; };
  std::int64_t oldest = 0;
  for (int round = 0; round < 2000; ++round) {
    near.now += 1ms * (random() % 20);
    const std::int64_t asked = clock();
    near.send("get $|");
    if (!near.pool[0].requests().empty()) {
      near.now += 1ms * (random() % 150);
      REQUIRE(near.pool[0].reply(value(near.key, std::to_string(asked)) + "END\r\n", near.now));
    }
    const std::string reply = near.client.replies(near.now);
    oldest = std::max<std::int64_t>(oldest, asked - std::stoll(reply.substr(reply.find('\n') + 1)));
  }
  CHECK(oldest == 99);
}

TEST_CASE("a write takes a value from every worker, from when it begins until it has ended") {
  const auto stamps = std::make_shared<WriteStamps>();
  Near writer(stamps);
  Near reader(stamps);
  reader.fetch("old");
  writer.send("delete $|");
  reader.fetch("old");
  reader.send("get $|");
  SECTION("acknowledged") {
    writer.step(0, "delete $|", "DELETED|");
  }
  SECTION("failed") {
    writer.pool[0].pipeline.fail_all(Failure::backend_down);
  }
  SECTION("abandoned") {
    writer.client.pipeline.abandon();
    writer.step(0, "delete $|", "DELETED|");
  }
  reader.step(0, "get $|", "VALUE $ 0 3|old|END|");
  reader.heard.clear();
  reader.fetch("new");
  CHECK(reader.holds("new"));
}

TEST_CASE("a read does not pass its client's write, and a refused write holds nothing up") {
  Near near;
  near.fetch("old");
  near.send("delete $|get $|");
  near.step(0, "delete $|get $|", "DELETED|END|");
  near.pool[0].down = true;
  near.send("incr $ 1|");
  near.pool[0].down = false;
  CHECK(near.has_heard("DELETED|END|" + std::string(unavailable)));
  near.fetch("new");
  CHECK(near.holds("new"));
}

TEST_CASE("a write that never went takes the value, and so does the delete that follows it") {
  const auto stamps = std::make_shared<WriteStamps>();
  Near writer(stamps);
  Near reader(stamps);
  reader.fetch("old");
  writer.pool.router.retries().add(writer.key);
  reader.fetch("old");
  writer.send("");
  writer.step(0, "md $|", "HD|");
  reader.fetch("new");
}

TEST_CASE("a near hit is not fetched again for want of memory, when later writes may have gone") {
  Near near;
  const std::string data(20 * kib, 'x');
  near.fetch(data);
  Memory::set_limit(1);
  const bool holds = near.holds(data);
  Memory::set_limit(Memory::default_limit);
  CHECK(holds);
}

TEST_CASE("a flush empties the near cache of every worker") {
  const auto stamps = std::make_shared<WriteStamps>();
  Near writer(stamps);
  Near reader(stamps);
  reader.fetch("old");
  writer.send("flush_all|");
  reader.fetch("old");
}

TEST_CASE("the near cache answers what it knows, and asks for the rest") {
  Near near(std::make_shared<WriteStamps>(), 1h);
  near.fetch("x");
  near.send("mg $ v|");
  near.step(0, "mg $ v k|", "VA 1 k$|x|");
  near.send("mg $ k|");
  near.step(0, "mg $ k|", "HD k$|");
  near.heard.clear();
  CHECK(near.holds("x"));
  near.send("mg $ s v f O1|");
  CHECK(near.has_heard("VA 1 s1 f0 O1|x|"));
  near.send("gets $|");
  near.step(0, "gets $|", "VALUE $ 0 1 4|x|END|");
  near.send("mg $ v f t|");
  near.step(0, "mg $ v f t k|", "VA 1 f0 t10 k$|x|");
  near.heard.clear();
  near.now += 8s;
  near.send("mg $ t|");
  CHECK(near.has_heard("HD t2|"));
  near.now += 1s;
  near.fetch("its own life has ended");
}

TEST_CASE("the near cache keeps no miss, stale item or key without its prefix") {
  const auto [request, reply] =
      GENERATE(table<std::string, std::string>({{"get $|", "END|"},
                                                {"mg $ v k|", "VA 1 k$ Z X|x|"},
                                                {"mg $ v k|", "VA 0 k$ Z||"},
                                                {"get other|", "VALUE other 0 1|x|END|"}}));
  Near near;
  const NodeId owner = request == "get other|" ? near.pool.router.view()->topology->route("other").from : 0;
  for (int round = 0; round < 2; ++round) {
    near.send(request);
    near.step(owner, request, reply);
  }
  CHECK(near.bytes() == 0);
}

TEST_CASE("the near cache stays within its memory, and gives it back when the time is up") {
  Near near;
  const std::string data(10 * kib, 'x');
  for (int nth = 0; nth < 100; ++nth) {
    near.words['$'] = near.key = near.pool.key(0, nth);
    near.fetch(data);
    REQUIRE(near.bytes() <= mib / 2);
  }
  CHECK(near.holds(data));
  CHECK(near.bytes() > mib / 2 - 2 * data.size());
  near.now += 100ms;
  CHECK(near.has_heard(""));
  CHECK(near.bytes() == 0);
}

}  // namespace
}  // namespace mcring::test
