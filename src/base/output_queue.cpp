#include "base/output_queue.h"

#include <algorithm>

namespace mcring {

void OutputQueue::consume(std::size_t count) {
  size_ -= count;
  while (!pieces_.empty() && count >= pieces_.front().view.size()) {
    count -= pieces_.front().view.size();
    pieces_.pop_front();
  }
  if (pieces_.empty()) {
    room_ = 0;
  } else {
    pieces_.front().view.remove_prefix(count);
  }
}

[[gnu::noinline]] void OutputQueue::add_block(std::size_t needed) {
  // Often only a line lies between two large values.
  const bool after_large_piece = !pieces_.empty() && cursor_ == nullptr;
  const std::size_t usual = Block::capacity_within(after_large_piece ? 512 : 16 * kib);
  BlockPtr block = Block::create(std::max(needed, usual));
  cursor_ = block->data();
  room_ = block->capacity();
  pieces_.push_back({std::move(block), {cursor_, cursor_}});
}

void OutputQueue::add_piece(Bytes bytes) {
  cursor_ = nullptr;
  room_ = 0;
  size_ += bytes.view.size();
  pieces_.push_back(std::move(bytes));
}

}  // namespace mcring
