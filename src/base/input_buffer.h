// The received bytes of one connection that are not yet consumed, always contiguous.
// It holds memory only while it holds bytes.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "base/bytes.h"
#include "base/output_queue.h"

namespace mcring {

class InputBuffer {
 public:
  // Room for the next read. It may move the bytes, which ends every view into them.
  [[nodiscard]] std::span<char> prepare(bool frugal = false);
  // Makes room now for the rest of a large message. False if memory is too short for that; one that
  // `has_waited` is held back no more than a small one.
  [[nodiscard]] bool reserve(bool has_waited = false) { return empty() || reserve_rest(has_waited); }
  void commit(std::size_t count) { size_ += count; }

  [[nodiscard]] std::string_view view() const { return {begin_, size_}; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::size_t capacity() const { return block_ ? block_->capacity() : 0; }

  void consume(std::size_t count) {
    begin_ += count;
    size_ -= count;
    expected_ = 0;
  }

  // Cuts `part` out of the view. The cost is that of the bytes before it.
  void erase(std::string_view part);

  // Announces the full size of the message at the front, so that it is read into place.
  void expect(std::size_t size) { expected_ = size; }

  // To be worth holding on to, `part` of the view must be large, and not pin much else.
  [[nodiscard]] Payload lend(std::string_view part) const {
    const bool large = part.size() >= min_shared_size && part.size() >= block_->capacity() / 8;
    return {part, large || (is_fitted_ && part.size() <= max_copied_size) ? block_.get() : nullptr};
  }

  // Moves the bytes to a block of their own size, from which even small parts are worth lending.
  void fit();

  // Gives back the memory that the remaining bytes do not need.
  void shrink();

 private:
  static constexpr std::size_t min_shared_size = 4 * kib;

  [[nodiscard]] bool reserve_rest(bool has_waited);
  [[nodiscard]] std::size_t capacity_needed() const;  // 0 if there is room.
  [[nodiscard]] std::size_t room() const;
  void move_to_block(std::size_t capacity);

  BlockPtr block_;
  char* begin_ = nullptr;
  std::size_t size_ = 0;
  std::size_t expected_ = 0;
  bool is_fitted_ = false;
};

}  // namespace mcring
