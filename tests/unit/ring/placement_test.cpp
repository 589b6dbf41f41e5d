// Golden placements. A failure here means that an upgrade would move stored keys: fix the code, not the
// numbers. They were computed from the recipe in docs/architecture.md, with PHP's implementations of the
// hashes.
#include <map>

#include "ring/points.h"
#include "routing/placement.h"
#include "support/buffers.h"
#include "support/catch.h"

namespace mcring::test {
namespace {

TEST_CASE("keys fall where they always have") {
  const auto [key, murmur3, xxh3] = GENERATE(table<std::string, Position, Position>({
      {"hello", 0x248bfa47, 0x9555e855},
      {"a", 0x3c2569b2, 0xe6c632b6},
      {"user:1234567", 0xce0be372, 0x8b0e17a4},
      {"\xc3\xa9\xe2\x82\xac\xff", 0x16031037, 0x3956cebc},
      {std::string(250, 'k'), 0xf1396d2e, 0xcbe17815},
  }));
  CHECK(KeyHash{HashKind::murmur3}(key) == murmur3);
  CHECK(KeyHash{HashKind::xxh3}(key) == xxh3);
}

TEST_CASE("points fall where they always have") {
  using Points = std::vector<Position>;
  CHECK(points_of("cache-a", 6) ==
        Points{0xa8d73f99, 0xd1435a1f, 0x80b78cf7, 0x5678b907, 0x2d531238, 0xf2629efa});
  CHECK(points_of("10.0.0.1:11211", 5) == Points{0x1f88c5dc, 0x06e8ba3e, 0x9623fca8, 0xcdea04ff, 0x0ef1c302});
  CHECK(points_of("k\xc3\xa4se-with-a-name-longer-than-a-block", 3) ==
        Points{0x4e52c060, 0x10a56889, 0x65c52624});
}

// The last letter of the owner of each of 100,000 keys, under default settings.
std::string owners(const KeyHash& hash) {
  const Placement placement(
      {.backends = {{"cache-a", {}, 1}, {"cache-b", {}, 2}, {"cache-c", {}, 0.5}, {"cache-d", {}, 1}},
       .key_hash = hash});
  std::string letters;
  for (int number = 0; number < 100'000; ++number) {
    letters +=
        placement.node(placement.owner(placement.position("key:" + std::to_string(number)))).name.back();
  }
  return letters;
}

using Tally = std::map<char, int>;

Tally tally(const std::string& letters) {
  Tally counts;
  for (const char letter : letters) ++counts[letter];
  return counts;
}

TEST_CASE("keys have the owners they always had") {
  const std::string by_default = owners({});
  CHECK(by_default.starts_with("bddbabbbdbabcadcbbcaabaadcbbabbacacbbbdabccdabbbbbbdddabbdbdadbc"));
  CHECK(tally(by_default) == Tally{{'a', 22348}, {'b', 43463}, {'c', 11686}, {'d', 22503}});
  const std::string by_xxh3 = owners({HashKind::xxh3});
  CHECK(by_xxh3.starts_with("bbcbabacaddacbbbbaacbdbadacbbbdbabbcaddbcbdaadbadabbbbaaabdddbba"));
  CHECK(tally(by_xxh3) == Tally{{'a', 22185}, {'b', 43593}, {'c', 11513}, {'d', 22709}});
}

// These are where twemproxy 0.5.0 puts the same keys, on x86-64.
TEST_CASE("under ketama, keys have the owners they always had") {
  const auto [hash, expected] = GENERATE(table<HashKind, std::string>({
      {HashKind::one_at_a_time, "eedeaedcecdbeeadadcedececebabadccceecdbeaecdddcc"},
      {HashKind::md5, "dcdacedcbebddcdddebdeeeebdceeeeceecdcdeecbdeeeac"},
      {HashKind::crc16, "edddcccdedaeebacacceedbdcddaddeecbeddeebeedbeece"},
      {HashKind::crc32, "dddddddddddddddddddddddddddddddddddddddddddddddd"},
      {HashKind::crc32a, "dcedcdbbcedbdbadddccdadeedecbeedbabccccbedbccecd"},
      {HashKind::fnv1_64, "bebeddedeedaaccbbbacaebdeccdacaeeccedbaebbceeecd"},
      {HashKind::fnv1a_64, "cccaaaaddececdbdaecddcbeeecdbdbaedacdeebacdcdcee"},
      {HashKind::fnv1_32, "deeecdeccdaebccaceadddcdceeeecaeeeecedaeedaeeccc"},
      {HashKind::fnv1a_32, "eeedecdceabdaedcdeeeeeeaccbcaaeeeebeeaaccdecddad"},
      {HashKind::hsieh, "cebbdaabcbcebcbcccdeeeeeabbcaedbaadceeadaeebcdee"},
      {HashKind::murmur, "dadcaddddacadaeeeddcddbaeedcdddeecdaedbacbeecddc"},
      {HashKind::jenkins, "eccdbcecacebdaeeeebddaceabdaeaededbbceaddcdeddea"},
  }));
  const Placement placement({.backends = {{"cache-a", {}, 4},
                                          {"cache-b", {}, 5},
                                          {"cache-c", {}, 6},
                                          {"cache-d", {}, 7},
                                          {"cache-e", {}, 8}},
                             .key_hash = {hash}});
  std::string letters;
  for (std::size_t number = 0; number < expected.size(); ++number) {
    const std::string key =
        "k\u00e4" + std::to_string(number) + repeat("\u00e9", number % 3) + repeat("x", number % 14);
    letters += placement.node(placement.owner(placement.position(key))).name.back();
  }
  CHECK(letters == expected);
}

TEST_CASE("ketama counts points in 32-bit arithmetic") {
  CHECK(ketama_point_count(1, 25, 5) == 4 * 7);
  CHECK(ketama_point_count(12, 25, 5) == 4 * 95);
  CHECK(ketama_point_count(1, 24, 24) == 4 * 40);
  CHECK(ketama_point_count(1, 25, 25) == 4 * 39);
}

}  // namespace
}  // namespace mcring::test
