// The exact steps for a key of backend 0 while that has a mark. Backend 1 stands in, and holds the journal.
#include "board/keys.h"
#include "protocol/base64_key.h"
#include "support/scripted_pool.h"

namespace mcring::test {
namespace {

using namespace std::chrono_literals;
using State = Mark::State;

// '@' is the key's name at the stand-in, and '#' its bucket and entry.
struct Failed : ScriptedPool {
  explicit Failed(std::optional<State> state, bool has_journal = true) {
    words['@'] = name;
    words['#'] = keys::journal_bucket(7, digest(key)[0] % 16) + " " + std::to_string(key.size() + 1) +
                 " MA\r\n" + static_cast<char>(key.size()) + key + "\r\n";
    mark(state, has_journal);
  }

  void mark(std::optional<State> state, bool has_journal = true) {
    pool.marks.clear();
    if (state)
      pool.marks[{.port = 0}] = {*state, 7, has_journal ? std::optional(Address{.port = 1}) : std::nullopt};
    pool.grant(Stage::stable, placement_of(0, 2));
  }

  std::string name = keys::stand_in(7, 1, key);
};

TEST_CASE("a stand-in keeps a key under another name, and replies carry the client's") {
  Failed failed(State::down);
  failed.send("get $ $|");
  failed.step(1, "get @|", "VALUE @ 3 1|x|END|");
  failed.send("mg $ k v O1|mg $ v|me $|");
  failed.step(1, "mg @ k v O1|mg @ v k|me @|", "VA 1 k@ O1|x|VA 1 k@|x|ME @ exp=-1|");
  CHECK(failed.has_heard("VALUE $ 3 1|x|VALUE $ 3 1|x|END|VA 1 k$ O1|x|VA 1|x|ME $ exp=-1|"));
  const std::string written = encode_base64_key(failed.key);
  failed.send("mg " + written + " b k s|");
  failed.step(1, "mg " + encode_base64_key(failed.name) + " b k s|",
              "HD k" + encode_base64_key(failed.name) + " b s1|");
  CHECK(failed.has_heard("HD k" + written + " b s1|"));
}

TEST_CASE("a key is listed before its first write at the stand-in") {
  Failed failed(State::down);
  failed.send("set $ 0 0 1|x|");
  failed.step(1, "ms #", "HD|");
  failed.step(1, "set @ 0 0 1|x|", "STORED|");
  failed.send("md $ k|");
  failed.step(1, "md @ k|", "HD k@|");
  CHECK(failed.has_heard("STORED|HD k$|"));
}

TEST_CASE("a journal that does not take a key is spoilt before the write") {
  Failed failed(State::down);
  failed.send("incr $ 1|");
  failed.step(1, "ms #", GENERATE("NS|", "SERVER_ERROR out of memory storing object|"));
  failed.step(1, "md mcring:default:j:7:0|", "NF|");
  failed.step(1, "incr @ 1|", "2|");
  CHECK(failed.has_heard("2|"));
}

TEST_CASE("a write that cannot be listed does not run") {
  Failed failed(State::down);
  failed.send("incr $ 1|");
  CHECK(failed.pool[1].requests() == failed.expand("ms #"));
  failed.pool[1].pipeline.fail_all(Failure::connection_lost);
  CHECK(failed.has_heard(std::string(unavailable)));
  CHECK(failed.is_quiet());
}

TEST_CASE("a delete that cannot be listed fails, but leaves no value at the stand-in") {
  Failed failed(State::down);
  failed.send("delete $|");
  failed.pool[1].pipeline.fail_all(Failure::connection_lost);
  CHECK(failed.has_heard(""));
  CHECK(failed.pool[1].requests() == failed.expand("md @|"));
}

TEST_CASE(
    "the keys of a backend that is failing or back miss, and take no write that depends on their value") {
  Failed failed(GENERATE(State::failing, State::back));
  failed.send("get $|incr $ 1|add $ 0 0 1|x|ms $ 1 MA|x|");
  CHECK(failed.has_heard("END|" + repeat(std::string(unavailable), 3)));
  CHECK(failed.is_quiet());
}

TEST_CASE("a set for a backend that is back first deletes at the stand-in") {
  Failed failed(State::back);
  failed.send("set $ 0 0 1|x|");
  failed.step(1, "md @|", "NF|");
  failed.step(0, "set $ 0 0 1|x|", "STORED|");
  CHECK(failed.has_heard("STORED|"));
}

TEST_CASE("a failed set is made up for by a delete, once that can run") {
  Failed failed(State::failing);
  failed.send("set $ 0 0 1 noreply|x|");
  CHECK((failed.has_heard("") && failed.is_quiet()));
  failed.mark(State::down);
  CHECK(failed.has_heard(""));
  failed.step(1, "ms #", "HD|");
  failed.step(1, "md @|", "NF|");
  failed.now += 10s;
  CHECK((failed.has_heard("") && failed.is_quiet()));
}

TEST_CASE("that delete goes ahead of the next request for its key") {
  Failed failed(std::nullopt);
  failed.pool[0].down = true;
  failed.send("delete $|");
  CHECK(failed.has_heard(std::string(unavailable)));
  failed.pool[0].down = false;
  failed.send("get $|");
  failed.step(0, "md $|get $|", "HD|END|");
}

TEST_CASE("it is made for a client that has gone too") {
  Failed failed(std::nullopt);
  failed.send("set $ 0 0 1 noreply|x|");
  failed.client.pipeline.abandon();
  failed.pool[0].pipeline.fail_all(Failure::connection_lost);
  CHECK(failed.has_heard(""));
  failed.step(0, "md $|", "HD|");
}

TEST_CASE("a retry list that overflows spoils the journal") {
  Failed failed(State::failing);
  for (int number = 0; !failed.pool.router.retries().has_overflowed(); ++number) {
    failed.pool.router.retries().add(std::string(240, 'x') + std::to_string(number));
  }
  failed.mark(State::down);
  CHECK(failed.has_heard(""));
  CHECK(failed.pool[1].requests().starts_with("md mcring:default:j:7:0\r\n"));
}

TEST_CASE("a failed backend's keys spread over the others") {
  WiredPool pool(5);
  pool.marks[{.port = 0}] = {State::down, 7};
  pool.grant(Stage::stable, placement_of(0, 5));
  const Topology& topology = *pool.router.view()->topology;
  std::set<NodeId> stand_ins;
  for (int nth = 0; nth < 100; ++nth) {
    const std::string key = pool.key(0, nth);
    stand_ins.insert(Places(topology, key, topology.route(key)).to.node);
    CHECK(topology.route(pool.key(1, nth)).is_direct);
  }
  CHECK(stand_ins == std::set<NodeId>{1, 2, 3, 4});
}

}  // namespace
}  // namespace mcring::test
