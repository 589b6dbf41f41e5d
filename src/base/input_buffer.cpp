#include "base/input_buffer.h"

#include <algorithm>
#include <cstring>

#include "base/memory.h"

namespace mcring {
namespace {

constexpr std::size_t read_capacity = Block::capacity_within(256 * kib);
constexpr std::size_t frugal_capacity = Block::capacity_within(8 * kib);
constexpr std::size_t min_read_size = 2 * kib;

}  // namespace

std::size_t InputBuffer::capacity_needed() const {
  if (expected_ > size_) return room() < expected_ - size_ ? expected_ : 0;
  return room() < min_read_size ? size_ + std::max(size_ / 2, min_read_size) : 0;
}

std::span<char> InputBuffer::prepare(bool frugal) {
  if (const std::size_t needed = capacity_needed(); needed > 0) {
    move_to_block(std::max(frugal ? frugal_capacity : read_capacity, needed));
  }
  return {begin_ + size_, room()};
}

bool InputBuffer::reserve_rest(bool has_waited) {
  const std::size_t needed = capacity_needed();
  if (needed <= frugal_capacity) return true;
  if (!Memory::admits(has_waited ? 0 : needed)) return false;
  static_cast<void>(prepare(Memory::is_half_used()));
  return true;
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

void InputBuffer::fit() {
  move_to_block(size_);
  is_fitted_ = true;
}

std::size_t InputBuffer::room() const {
  return block_ ? block_->capacity() - static_cast<std::size_t>(begin_ - block_->data()) - size_ : 0;
}

void InputBuffer::move_to_block(std::size_t capacity) {
  BlockPtr block = Block::create(capacity);
  std::copy_n(begin_, size_, block->data());
  begin_ = block->data();
  block_ = std::move(block);
  is_fitted_ = false;
}

}  // namespace mcring
