// The brakes that come on as the process nears its limit on memory.
#include "base/memory.h"

#include "support/wired_pool.h"

namespace mcring::test {
namespace {

// Other threads take this share of the limit.
class Pressure {
 public:
  explicit Pressure(double share)
      : bytes_(static_cast<std::size_t>(share * static_cast<double>(Memory::limit()))) {
    Memory::add(bytes_);
  }
  Pressure(const Pressure&) = delete;
  Pressure& operator=(const Pressure&) = delete;
  ~Pressure() { Memory::remove(bytes_); }

 private:
  std::size_t bytes_;
};

TEST_CASE("all memory that is counted is given back") {
  Recycler::local().purge();
  const std::size_t before = Memory::used();
  Bytes bytes = Bytes::copy(std::string(mib, 'x'));
  CHECK(Memory::used() >= before + mib);
  bytes = {};
  Recycler::local().tidy();
  CHECK(Memory::used() == before);
}

TEST_CASE("large requests wait for memory before small ones do") {
  Recycler::local().purge();
  const auto is_received = [](std::size_t size) {
    InputBuffer input;
    input.prepare(true).front() = 's';
    input.commit(1);
    input.expect(size);
    return input.reserve();
  };
  const Pressure half(0.5);
  CHECK((is_received(mib) && !is_received(30 * mib)));
  const Pressure more(0.25);
  CHECK((is_received(4 * kib) && !is_received(100 * kib)));
}

TEST_CASE("while memory is tight, a client with unread replies has to wait") {
  WiredPool pool(1);
  WiredClient client(pool);
  const Pressure pressure(0.75);
  client.send("delete a\r\n");
  pool[0].requests();
  REQUIRE(pool[0].reply("DELETED\r\n"));
  client.send("delete b\r\n");
  CHECK(pool[0].requests().empty());
  CHECK(client.replies() == "DELETED\r\n");
  CHECK(pool[0].requests() == "delete b\r\n");
}

TEST_CASE("when memory is full, a large value is fetched again later, or else misses") {
  WiredPool pool(1);
  WiredClient client(pool);
  const std::string large = value("a", std::string(100 * kib, 'x'));
  client.send("gat 0 b\r\ngat 1 c\r\nget a\r\n");
  pool[0].requests();
  {
    const Pressure pressure(1);
    REQUIRE(pool[0].reply(value("b", "small") + "END\r\n" + large + "END\r\n" +
                          value("c", std::string(100 * kib, 'x')) + "END\r\n"));
    CHECK(client.replies() == value("b", "small") + "END\r\nEND\r\n");
    CHECK((client.pipeline.awaits_memory() && pool[0].requests().empty()));
  }
  client.replies();
  CHECK(pool[0].requests() == "get a\r\n");
  REQUIRE(pool[0].reply(large + "END\r\n"));
  CHECK(client.replies().size() == large.size() + 5);
}

TEST_CASE("a client that holds later replies does not wait for memory to get the first") {
  WiredPool pool(2);
  WiredClient client(pool);
  const std::string first = value(pool.key(0), std::string(100 * kib, 'x'));
  const std::string second = value(pool.key(1), std::string(GENERATE(50 * kib, 200 * kib), 'x'));
  client.send("get " + pool.key(0) + " " + pool.key(1) + "\r\n");
  pool[1].requests();
  REQUIRE(pool[1].reply(second + "END\r\n"));
  const Pressure pressure(1);
  std::string replies;
  while (!pool[0].requests().empty()) {
    REQUIRE(pool[0].reply(first + "END\r\n"));
    replies += client.replies();
  }
  const bool as_expected = replies == (second.size() > first.size() ? first : "") + second + "END\r\n";
  CHECK(as_expected);
}

TEST_CASE("a request that gets no memory is refused as by memcached, and the next is not disturbed") {
  WiredPool pool(1);
  WiredClient client(pool);
  client.send("set a 0 0 4\r\nxx");
  client.pipeline.refuse_for_memory();
  client.send("xx\r\nset b 0 0 1\r\ny\r\n");
  CHECK(pool[0].requests() == "delete a 0\r\nset b 0 0 1\r\ny\r\n");
  REQUIRE(pool[0].reply("DELETED\r\nSTORED\r\n"));
  CHECK(client.replies() == "SERVER_ERROR out of memory storing object\r\nSTORED\r\n");
}

}  // namespace
}  // namespace mcring::test
