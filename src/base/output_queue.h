// Bytes waiting to be written to one connection. Small pieces are copied together, and large
// ones are held by reference. It holds memory only while it holds bytes.
#pragma once

#include <cstddef>
#include <cstring>
#include <list>
#include <string_view>
#include <utility>

#include "base/bytes.h"
#include "base/recycler.h"

namespace mcring {

// From this size on, waiting for more bytes saves next to nothing.
inline constexpr std::size_t full_write = 64 * kib;
inline constexpr std::size_t max_copied_size = 2 * kib;

class OutputQueue {
 public:
  using Pieces = std::list<Bytes, RecyclingAllocator<Bytes>>;

  // Adds `count` bytes, at least one, and returns them for the caller to fill.
  [[nodiscard]] char* extend(std::size_t count) {
    if (count > room_) add_block(count);
    room_ -= count;
    size_ += count;
    std::string_view& last = pieces_.back().view;
    last = {last.data(), last.size() + count};
    return std::exchange(cursor_, cursor_ + count);
  }

  void append(std::string_view text) {
    if (!text.empty()) std::memcpy(extend(text.size()), text.data(), text.size());
  }

  void append(Bytes bytes) {
    if (bytes.view.size() <= max_copied_size) {
      append(bytes.view);
    } else {
      add_piece(std::move(bytes));
    }
  }

  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const Pieces& pieces() const { return pieces_; }

  void consume(std::size_t count);
  void clear() { consume(size_); }

 private:
  void add_block(std::size_t needed);
  void add_piece(Bytes bytes);

  Pieces pieces_;
  char* cursor_ = nullptr;  // Where the last piece can grow, by up to `room_` bytes.
  std::size_t room_ = 0;
  std::size_t size_ = 0;
};

}  // namespace mcring
