#include "protocol/reply.h"

#include "protocol/pool_reply.h"
#include "protocol/text_replies.h"
#include "support/buffers.h"
#include "support/catch.h"

namespace mcring::test {
namespace {

TEST_CASE("a reply is incomplete until its last byte arrives") {
  const auto [wire, kind] = GENERATE(table<std::string, ReplyKind>({
      {"VALUE fruit 5 5 77\r\nEND\r\n\r\n", ReplyKind::value},
      {"VA 0 kfruit\r\n\r\n", ReplyKind::meta_value},
      {"18446744073709551615\r\n", ReplyKind::number},
      {"STAT a 1\r\nSTAT b END\r\nEND\r\n", ReplyKind::stats},
      {"SERVER_ERROR out of memory storing object\r\n", ReplyKind::error},
  }));
  Reply reply;
  for (std::size_t size = 0; size < wire.size(); ++size) {
    REQUIRE(parse_reply(std::string_view(wire).substr(0, size), reply).status == ReplyStatus::need_more);
  }
  const std::string followed = wire + "END\r\n";
  REQUIRE(parse_reply(followed, reply).status == ReplyStatus::complete);
  CHECK(reply.bytes == wire);
  CHECK(reply.kind == kind);
}

TEST_CASE("garbage is not a reply") {
  for (const std::string& wire : std::initializer_list<std::string>{
           "\n", "\r\n", "END\n", "HELLO\r\n", "VALUE a 0\r\n", "VALUE a 0 -1\r\n", "VALUE a 0 1\r\nxyz",
           "VA 2000000000\r\n", std::string(9000, 'x')}) {
    CAPTURE(wire);
    Reply reply;
    CHECK(parse_reply(wire, reply).status == ReplyStatus::malformed);
  }
}

TEST_CASE("without its backend a read misses and a write fails") {
  const auto reply = [](RequestTraits traits, std::string_view line) {
    return std::string(reply_without_backend(traits, line, backend_unavailable).view);
  };
  const RequestTraits meta{.command = Command::meta_get, .key_echo = KeyEcho::asked};
  CHECK(reply({Command::get}, "").empty());
  CHECK(reply(meta, "mg a v O7 k\r\n") == "EN O7 ka\r\n");
  CHECK(reply(meta, "mg YQ== k b\r\n") == "EN kYQ== b\r\n");
  CHECK(reply({Command::meta_get, Silence::none, KeyEcho::added}, "mg a v k\r\n") == "EN\r\n");
  CHECK(reply({Command::meta_get, Silence::quiet}, "mg a v\r\n").empty());
  CHECK(reply({Command::meta_set, Silence::quiet}, "ms a 1\r\n") == backend_unavailable);
  CHECK(reply({Command::erase, Silence::noreply}, "delete a\r\n").empty());
}

std::string fold(std::string_view request, std::initializer_list<std::string_view> replies,
                 const std::vector<Stat>& own = {}) {
  PoolReply pool(request);
  for (const std::string_view reply : replies) pool.add(reply);
  return pool.finish(own);
}

TEST_CASE("counts are summed over the pool, and the proxy speaks for its process") {
  const std::string_view stats =
      "STAT pid 9\r\nSTAT libevent 2.1 x\r\nSTAT pointer_size 64\r\nSTAT bytes 10\r\nEND\r\n";
  CHECK(fold("stats\r\n", {stats, "", stats}, {{"pid", "1"}, {"extra", "2"}}) ==
        "STAT pid 1\r\nSTAT libevent 2.1 x\r\nSTAT pointer_size 64\r\nSTAT bytes 20\r\nSTAT extra "
        "2\r\nEND\r\n");
}

TEST_CASE("settings and slab classes are not summed blindly") {
  CHECK(fold("stats settings\r\n", {"STAT maxbytes 1\r\nSTAT item_size_max 9\r\nSTAT umask 7\r\nEND\r\n",
                                    "STAT maxbytes 2\r\nSTAT item_size_max 8\r\nSTAT umask 7\r\nEND\r\n"}) ==
        "STAT maxbytes 3\r\nSTAT item_size_max 8\r\nSTAT umask 7\r\nEND\r\n");
  const std::string_view slabs =
      "STAT 1:chunk_size 96\r\nSTAT 1:total_pages 1\r\nSTAT active_slabs 1\r\nEND\r\n";
  CHECK(fold("stats slabs\r\n", {slabs, slabs}) ==
        "STAT 1:chunk_size 96\r\nSTAT 1:total_pages 2\r\nSTAT active_slabs 1\r\nEND\r\n");
}

TEST_CASE("a reset succeeds only if it does everywhere") {
  CHECK(fold("stats reset\r\n", {"RESET\r\n", "RESET\r\n"}) == "RESET\r\n");
  CHECK(fold("stats reset\r\n", {"RESET\r\n", backend_unavailable, "RESET\r\n"}) == backend_unavailable);
}

}  // namespace
}  // namespace mcring::test
