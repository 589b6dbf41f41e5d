#include "ring/ketama_hashes.h"

#include <md5.h>

#include <bit>
#include <boost/crc.hpp>
#include <boost/endian/conversion.hpp>

namespace mcring {
namespace {

using Word = std::uint32_t;

Word with_sign(char byte) {
  return static_cast<Word>(static_cast<std::int8_t>(byte));
}

// Removes up to `count` bytes, and returns them as a little-endian number.
Word take_bytes(std::string_view& bytes, std::size_t count) {
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(taken.size());
  Word word = 0;
  for (std::size_t index = 0; index < taken.size(); ++index)
    word |= Word{static_cast<std::uint8_t>(taken[index])} << (8 * index);
  return word;
}

// Only the low half of the 64-bit forms is used, and that depends only on the low halves of their constants.
struct Fnv {
  Word basis;
  Word prime;

  [[nodiscard]] Word multiplying_first(std::string_view key) const {
    Word state = basis;
    for (const char byte : key) state = (state * prime) ^ with_sign(byte);
    return state;
  }

  [[nodiscard]] Word multiplying_last(std::string_view key) const {
    Word state = basis;
    for (const char byte : key) state = (state ^ with_sign(byte)) * prime;
    return state;
  }
};

constexpr Fnv fnv_64{0x84222325, 0x1b3};
constexpr Fnv fnv_32{0x811c9dc5, 0x01000193};

Word one_at_a_time(std::string_view key) {
  Word state = 0;
  for (const char byte : key) {
    state = (state + with_sign(byte)) * 1025;
    state ^= state >> 6U;
  }
  state *= 9;
  return (state ^ (state >> 11U)) * 32769;
}

// XMODEM's, but in a register of 32 bits that keeps what is shifted out.
Word wide_crc16(std::string_view key) {
  Word state = 0;
  for (const char byte : key) {
    boost::crc_xmodem_t step;
    step.process_byte(static_cast<std::uint8_t>((state >> 8U) ^ with_sign(byte)));
    state = (state << 8U) ^ step.checksum();
  }
  return state;
}

Word whole_crc32(std::string_view key) {
  boost::crc_32_type crc;
  crc.process_bytes(key.data(), key.size());
  return crc.checksum();
}

// Paul Hsieh's SuperFastHash, started at 0.
Word hsieh(std::string_view key) {
  Word state = 0;
  const auto stir = [&state](unsigned left, Word input, unsigned right) {
    state ^= (state << left) ^ input;
    state += state >> right;
  };
  const std::size_t tail = key.size() % 4;
  while (key.size() > tail) {
    state += take_bytes(key, 2);
    stir(16, take_bytes(key, 2) << 11U, 11);
  }
  state += take_bytes(key, 2);
  if (tail == 1) stir(10, 0, 1);
  if (tail == 2) stir(11, 0, 17);
  if (tail == 3) stir(16, with_sign(key.front()) << 18U, 11);
  stir(3, 0, 5);
  stir(4, 0, 17);
  stir(25, 0, 6);
  return state;
}

// MurmurHash2, with a seed that depends on the length.
Word murmur2(std::string_view key) {
  constexpr Word multiplier = 0x5bd1e995;
  const auto length = static_cast<Word>(key.size());
  Word state = (0xdeadbeef * length) ^ length;
  while (key.size() >= 4) {
    const Word block = take_bytes(key, 4) * multiplier;
    state = (state * multiplier) ^ ((block ^ (block >> 24U)) * multiplier);
  }
  if (!key.empty()) state = (state ^ take_bytes(key, 3)) * multiplier;
  state = (state ^ (state >> 13U)) * multiplier;
  return state ^ (state >> 15U);
}

// Bob Jenkins's lookup3, with the seed 13. Its rounds go round the three words.
Word lookup3(std::string_view key) {
  std::array<Word, 3> state{};
  state.fill(0xdeadbeef + static_cast<Word>(key.size()) + 13);
  const auto at = [&state](std::size_t round) -> Word& { return state[round % 3]; };
  while (!key.empty()) {
    for (Word& word : state) word += take_bytes(key, 4);
    std::size_t round = 0;
    if (key.empty()) {
      for (const int turn : {14, 11, 25, 16, 4, 14, 24}) {
        at(round + 2) = (at(round + 2) ^ at(round + 1)) - std::rotl(at(round + 1), turn);
        ++round;
      }
    } else {
      for (const int turn : {4, 6, 8, 16, 19, 4}) {
        at(round) = (at(round) - at(round + 2)) ^ std::rotl(at(round + 2), turn);
        at(round + 2) += at(round + 1);
        ++round;
      }
    }
  }
  return state[2];
}

}  // namespace

[[gnu::noinline]] Position ketama_hash(HashKind kind, std::string_view key) {
  switch (kind) {
    case HashKind::one_at_a_time: return one_at_a_time(key);
    case HashKind::crc16: return wide_crc16(key);
    case HashKind::crc32: return (whole_crc32(key) >> 16U) & 0x7fffU;
    case HashKind::crc32a: return whole_crc32(key);
    case HashKind::fnv1_64: return fnv_64.multiplying_first(key);
    case HashKind::fnv1a_64: return fnv_64.multiplying_last(key);
    case HashKind::fnv1_32: return fnv_32.multiplying_first(key);
    case HashKind::fnv1a_32: return fnv_32.multiplying_last(key);
    case HashKind::hsieh: return hsieh(key);
    case HashKind::murmur: return murmur2(key);
    case HashKind::jenkins: return lookup3(key);
    default: return md5_words(key)[0];
  }
}

std::array<Position, 4> md5_words(std::string_view text) {
  MD5_CTX context;
  std::array<std::uint8_t, MD5_DIGEST_LENGTH> bytes;
  MD5Init(&context);
  MD5Update(&context, reinterpret_cast<const std::uint8_t*>(text.data()), text.size());
  MD5Final(bytes.data(), &context);
  std::array<Position, 4> words{};
  for (std::size_t index = 0; index < words.size(); ++index)
    words[index] = boost::endian::load_little_u32(&bytes[4 * index]);
  return words;
}

}  // namespace mcring
