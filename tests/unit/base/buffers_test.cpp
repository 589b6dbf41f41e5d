#include "support/buffers.h"

#include <random>

#include "support/catch.h"

namespace mcring::test {
namespace {

std::string random_bytes(std::mt19937& random) {
  const std::size_t size = random() % 8 == 0 ? random() % (600 * kib) : random() % 300;
  std::string bytes(size, static_cast<char>(random()));
  for (std::size_t index = 0; index < size; index += 1 + random() % 97)
    bytes[index] = static_cast<char>(random());
  return bytes;
}

TEST_CASE("bytes pass from an input buffer to an output queue unchanged, however they are cut") {
  std::mt19937 random(GENERATE(1U, 2U, 3U));
  InputBuffer input;
  OutputQueue output;
  std::string fed;
  std::string written;
  for (int step = 0; step < 300; ++step) {
    const std::string bytes = random_bytes(random);
    fed += bytes;
    feed(input, bytes);
    if (const std::size_t count = random() % (input.view().size() + 1); count > 0) {
      output.append(input.lend(input.view().substr(0, count)).keep());
      input.consume(count);
    }
    if (random() % 4 == 0) input.expect(random() % mib);
    input.shrink();
    written += drain(output, random() % (100 * kib));
  }
  written += drain(output);
  CHECK((written + std::string(input.view()) == fed));
  CHECK(output.pieces().empty());
}

TEST_CASE("a large value is shared and a small one is copied") {
  InputBuffer input;
  feed(input, std::string(100 * kib, 'x'));
  CHECK(input.lend(input.view()).keep().view.data() == input.view().data());
  CHECK(input.lend(input.view().substr(0, 100)).keep().block->capacity() < 256);
}

TEST_CASE("an announced message is read into one place") {
  InputBuffer input;
  feed(input, "header");
  input.expect(3 * mib);
  CHECK(input.prepare().size() >= 3 * mib - 6);
  CHECK(input.view() == "header");
}

TEST_CASE("erasing joins what lies on both sides") {
  InputBuffer input;
  feed(input, "VA 1 kfruit W");
  input.erase(input.view().substr(4, 7));
  CHECK(input.view() == "VA 1 W");
}

TEST_CASE("an emptied input buffer gives its memory back") {
  InputBuffer input;
  feed(input, "get fruit\r\n");
  const std::size_t idle_before = Recycler::local().idle_bytes();
  input.consume(11);
  input.shrink();
  CHECK(Recycler::local().idle_bytes() != idle_before);
}

TEST_CASE("the recycler reuses memory, and keeps only so much of it") {
  Recycler recycler;
  void* const first = recycler.allocate(100);
  recycler.release(first, 100);
  CHECK(recycler.allocate(128) == first);
  recycler.release(first, 128);

  std::vector<void*> blocks(100);
  for (void*& block : blocks) block = recycler.allocate(mib);
  for (void* block : blocks) recycler.release(block, mib);
  CHECK(recycler.idle_bytes() <= Recycler::max_idle_bytes);
}

}  // namespace
}  // namespace mcring::test
