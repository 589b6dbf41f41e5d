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

void OutputQueue::add_block(std::size_t needed) {
  // A run of small pieces gets ever larger blocks; a line between two large values gets a small one.
  const std::size_t run = pieces_.empty() || cursor_ == nullptr ? 0 : pieces_.back().view.size();
  const std::size_t usual =
      std::clamp(2 * run, Block::capacity_within(2 * kib), Block::capacity_within(64 * kib));
  BlockPtr block = Block::create(std::max(needed, usual));
  cursor_ = block->data();
  room_ = block->capacity();
  pieces_.push_back({std::move(block), {cursor_, 0}});
}

void OutputQueue::add_piece(Bytes bytes) {
  cursor_ = nullptr;
  room_ = 0;
  size_ += bytes.view.size();
  pieces_.push_back(std::move(bytes));
}

}  // namespace mcring
