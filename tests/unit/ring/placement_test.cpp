// Golden placements. A failure here means that an upgrade would move stored keys: fix the code, not the
// numbers. They were computed from the recipe in docs/architecture.md, with PHP's implementations of the
// hashes.
#include <map>

#include "ring/points.h"
#include "routing/placement.h"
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

}  // namespace
}  // namespace mcring::test
