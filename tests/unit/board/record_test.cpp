// What is stored on backends. A later release must still read these bytes, so the goldens never change.
#include "board/record.h"

#include <random>

#include "board/journal.h"
#include "board/keys.h"
#include "routing/topology.h"
#include "support/buffers.h"
#include "support/catch.h"

namespace mcring::test {
namespace {

constexpr std::string_view golden =
    R"({"aliases":{"cache-a:11211":"10.0.0.1:11211"},"format":1,)"
    R"("from":{"backends":[["a","10.0.0.1:11211",1.0],["b \"é\"","unix:/run/b.sock",0.1]],)"
    R"("hash":"murmur3","hash_tag":"","virtual_nodes":2048},"stage":"switch",)"
    R"("to":{"backends":[["a","cache-a:11211",2.0],["c","[::1]:7",0.0]],)"
    R"("hash":"xxh3","hash_tag":"{}","virtual_nodes":100},"version":12})";

constexpr std::string_view marked =
    R"({"format":1,"from":{"backends":[["a","10.0.0.1:11211",1.0],["b","10.0.0.2:11211",1.0],)"
    R"(["c","10.0.0.3:11211",1.0]],"hash":"murmur3","hash_tag":"","id":5,"virtual_nodes":2048},)"
    R"("marks":{"10.0.0.2:11211":{"id":7,"journal":"10.0.0.1:11211","state":"down","void":false},)"
    R"("10.0.0.3:11211":{"id":8,"state":"back","void":true}},"stage":"stable","version":3})";

Address address(std::string_view text) {
  return *parse_address(text, 11211);
}

Board golden_board() {
  return {.version = 12,
          .stage = Stage::switch_over,
          .from = {{{"b \"é\"", address("unix:/run/b.sock"), 0.1}, {"a", address("10.0.0.1"), 1}}},
          .to = RingConfig{{{"a", address("cache-a"), 2}, {"c", address("[::1]:7"), 0}},
                           {HashKind::xxh3, HashTag{'{', '}'}},
                           100},
          .aliases = {{address("cache-a"), address("10.0.0.1")}}};
}

std::string with(std::string_view part, std::string_view replacement) {
  std::string text(golden);
  return text.replace(text.find(part), part.size(), replacement);
}

TEST_CASE("the board is stored as it always was") {
  const Board board = golden_board();
  CHECK(encode_board(board)->text == golden);
  CHECK(encode_board(board)->fingerprint == 0xf29440fb);
  const Board read = std::get<RecordPtr>(decode_board(golden))->board;
  CHECK((read.version == 12 && read.stage == Stage::switch_over));
  CHECK((read.from == board.from && read.to == board.to && read.aliases == board.aliases));
  CHECK(stage_names ==
        std::array<std::string_view, 7>{"stable", "clean", "join", "switch", "drain", "leave", "release"});
}

TEST_CASE("the copies of hot keys are listed as they always were") {
  constexpr std::string_view text =
      R"({"format":1,"from":{"backends":[["a","10.0.0.1:11211",1.0]],"hash":"murmur3","hash_tag":"","virtual_nodes":2048},)"
      R"("spread":[[5,7172204381353907,"10.0.0.1:11211",250,"live",9]],"stage":"stable","version":1})";
  const Board board{.from = {{{"a", address("10.0.0.1")}}},
                    .spread = {{{{5, "hello"}, address("10.0.0.1"), 250}, HotCopy::State::live, 9}}};
  CHECK(encode_board(board)->text == text);
  CHECK(std::get<RecordPtr>(decode_board(text))->board.spread == board.spread);
  CHECK(copy_state_names == std::array<std::string_view, 3>{"coming", "live", "going"});
  CHECK(keys::heat == "mcring:default:heat");
  std::string elsewhere(text);
  elsewhere.replace(elsewhere.rfind("10.0.0.1"), 8, "10.0.0.2");
  CHECK(std::holds_alternative<Garbage>(decode_board(elsewhere)));
}

TEST_CASE("claims, reserved keys and salts are as they always were") {
  constexpr std::string_view claim =
      R"({"backends_left":3,"held_by":"q","id":2,"keys_swept":4,"name":"p","problem":"none","since":1})";
  CHECK(encode_claim({1, 2, "p", {"q", "none", 3, 4}}) == claim);
  CHECK(encode_claim(decode_claim(claim).value()) == claim);
  CHECK(std::array{keys::board, keys::polls, keys::driver, keys::keep, keys::flushed, keys::flush_due} ==
        std::array<std::string_view, 6>{"mcring:default:board", "mcring:default:polls",
                                        "mcring:default:driver", "mcring:default:keep",
                                        "mcring:default:flushed", "mcring:default:flush_due"});
  CHECK(keys::lock("fruit") == "mcring:default:l:20b2deb96afe68ff5558b7ecff7cb14b");
  const Topology topology({}, {std::make_shared<const Placement>(RingConfig{{{"a", address("10.0.0.1")}}})});
  CHECK(topology.nodes()[0].salt == 3488293568026257);
}

TEST_CASE("marks, suspects, journals and the names at stand-ins are as they always were") {
  const Board board = std::get<RecordPtr>(decode_board(marked))->board;
  CHECK(encode_board(board)->text == marked);
  CHECK(board.from_id == 5);
  CHECK(board.marks == Marks{{address("10.0.0.2"), {Mark::State::down, 7, address("10.0.0.1"), false}},
                             {address("10.0.0.3"), {Mark::State::back, 8, {}, true}}});
  CHECK(mark_names == std::array<std::string_view, 3>{"failing", "down", "back"});
  CHECK(contains(encode_claim({.suspects = {address("10.0.0.2")}}), R"("suspects":["10.0.0.2:11211"])"));
  CHECK(keys::vouch == "mcring:default:vouch");
  CHECK(keys::stand_in(7, 5, "fruit") == "mcring:default:s:ffee8d0352ea4a7c1b6b913b6e527baa");
  CHECK(journal::append(7, "fruit").line == "ms mcring:default:j:7:15 6 MA\r\n");
  CHECK(journal::append(7, "fruit").data.view == "\5fruit\r\n");
  CHECK(journal::create(7).size() == 16);
}

TEST_CASE("a mark that could not be routed by makes its board garbage") {
  const auto [part, replacement] =
      GENERATE(table<std::string, std::string>({{"\"down\"", "\"up\""},
                                                {"\"10.0.0.2:11211\":{", "\"10.0.0.9:11211\":{"},
                                                {":\"10.0.0.1:11211\"", ":\"10.0.0.9:11211\""},
                                                {"true", "false"},
                                                {":7", ":-7"}}));
  std::string text(marked);
  CHECK(
      std::holds_alternative<Garbage>(decode_board(text.replace(text.find(part), part.size(), replacement))));
}

TEST_CASE("a journal counts only if every bucket is there and whole") {
  const auto with_last = [](std::string_view reply, ReplyKind kind) {
    std::vector<Answer> answers(
        journal::buckets, {Answer::Fate::answered, ReplyKind::meta_value, Bytes::constant("VA 0\r\n\r\n")});
    answers.back() = {Answer::Fate::answered, kind, Bytes::constant(reply)};
    return journal::read(answers);
  };
  CHECK(with_last("VA 6\r\n\1x\3y\nz\r\n", ReplyKind::meta_value) ==
        std::vector<std::string_view>{"x", "y\nz"});
  CHECK_FALSE(with_last("VA 3\r\n\3xy\r\n", ReplyKind::meta_value));
  CHECK_FALSE(with_last("EN\r\n", ReplyKind::meta_miss));
}

TEST_CASE("an edit keeps the fields of a later release") {
  Board board =
      std::get<RecordPtr>(decode_board(with("\"format\"", R"("added":[1,{"a":2}],"format")")))->board;
  ++board.version;
  CHECK(contains(encode_board(board)->text, R"("added":[1,{"a":2}])"));
}

TEST_CASE("a later format is told from garbage") {
  CHECK(std::holds_alternative<LaterFormat>(decode_board(R"({"format":2})")));
  const std::string text =
      GENERATE(std::string(), std::string("[]"), repeat("[", 500'000), with(":12}", ":0}"),
               with(":12}", ":-1}"), with(":12}", ":1e30}"), with("switch", "sideways"), with("2048", "0"),
               with("2048", "16777216"), with("1.0", "-1"), with("1.0", "\"1\""), with("1.0", "1e300"),
               with("\"c\"", "\"a\""), with("[::1]:7", "a b"), with("xxh3", "md4"), with("{}", "{"),
               with("\"to\"", "\"ot\""), with("\"10.0.0.1:11211\"}", "\"10.9.9.9:1\"}"),
               with("\"format\"", "\"deep\":" + repeat("[", 50) + repeat("]", 50) + ",\"format\""),
               with("\"format\"", "\"long\":\"" + repeat("x", 1 << 20) + "\",\"format\""));
  CAPTURE(text.substr(0, 400));
  CHECK(std::holds_alternative<Garbage>(decode_board(text)));
  CHECK_FALSE(decode_claim(text));
}

TEST_CASE("a damaged board that still reads can be routed by and written again") {
  std::mt19937 random(1);
  int readable = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text(golden);
    text[random() % text.size()] = text[random() % text.size()];
    const Decoded decoded = decode_board(text);
    if (!std::holds_alternative<RecordPtr>(decoded)) continue;
    const Board& board = std::get<RecordPtr>(decoded)->board;
    CAPTURE(text);
    REQUIRE(std::get<RecordPtr>(decode_board(encode_board(board)->text))->board.from == board.from);
    REQUIRE(Placement(board.newest_ring()).ring().point_count() > 0);
    ++readable;
  }
  CHECK(readable > 100);
}

TEST_CASE("a named ketama pool and a sweep's progress are stored as they always were") {
  const std::string board =
      R"({"format":1,"from":{"backends":[["a","10.0.0.1:11211",1.0]],"hash":"fnv1a_64","hash_tag":"",)"
      R"("virtual_nodes":2048},"pool":"sessions","stage":"stable","version":1})";
  const RecordPtr record = std::get<RecordPtr>(decode_board(board));
  CHECK(record->board.pool == "sessions");
  CHECK(record->board.from.key_hash.is_ketama());
  CHECK(encode_board(record->board)->text == board);

  const std::string claim =
      R"({"backends_left":1,"held_by":"","id":2,"keys_swept":3,"name":"p","percent":40,"problem":"","since":5})";
  const Claim decoded = decode_claim(claim).value_or(Claim{});
  CHECK(decoded.progress.percent_scanned == 40);
  CHECK(encode_claim(decoded) == claim);
}

}  // namespace
}  // namespace mcring::test
