#include "base/input_buffer.h"

#include <algorithm>
#include <cstring>

namespace mcring {
namespace {

constexpr std::size_t read_capacity = Block::capacity_within(256 * kib);
constexpr std::size_t min_read_size = 2 * kib;

}  // namespace

std::span<char> InputBuffer::prepare() {
  const bool size_known = expected_ > size_;
  if (room() < (size_known ? expected_ - size_ : min_read_size)) {
    move_to_block(std::max(read_capacity, size_known ? expected_ : size_ + size_ / 2));
  }
  return {begin_ + size_, room()};
}

void InputBuffer::erase(std::string_view part) {
  std::memmove(begin_ + part.size(), begin_, static_cast<std::size_t>(part.data() - begin_));
  consume(part.size());
}

void InputBuffer::shrink() {
  if (empty()) {
    *this = {};
    return;
  }
  const std::size_t needed = std::max(expected_, size_) + min_read_size;
  if (needed < block_->capacity() / 8) move_to_block(needed);
}

std::size_t InputBuffer::room() const {
  return block_ ? block_->capacity() - static_cast<std::size_t>(begin_ - block_->data()) - size_ : 0;
}

void InputBuffer::move_to_block(std::size_t capacity) {
  BlockPtr block = Block::create(capacity);
  std::copy_n(begin_, size_, block->data());
  begin_ = block->data();
  block_ = std::move(block);
}

}  // namespace mcring
