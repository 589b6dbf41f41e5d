// Counted blocks of recycled memory, and views that keep them alive. A block stays on one thread.
#pragma once

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <cstddef>
#include <cstring>
#include <initializer_list>
#include <string_view>

#include "base/recycler.h"

namespace mcring {

class Block;
using BlockPtr = boost::intrusive_ptr<Block>;

class Block {
 public:
  // A block with at least `capacity` bytes.
  [[nodiscard]] static BlockPtr create(std::size_t capacity) {
    if (capacity > max_recycled) [[unlikely]]
      return new (Recycler::allocate_new(sizeof(Block) + capacity)) Block(capacity);

    const std::size_t size = Recycler::usable_size(sizeof(Block) + capacity);
    return new (Recycler::local().allocate(size)) Block(size - sizeof(Block));
  }

  // The capacity of a block that takes `total` bytes of memory.
  [[nodiscard]] static constexpr std::size_t capacity_within(std::size_t total) {
    return total - sizeof(Block);
  }

  [[nodiscard]] char* data() { return reinterpret_cast<char*>(this + 1); }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }

 private:
  // Larger ones are rare, and rounding them up would waste much of the limit on memory.
  static constexpr std::size_t max_recycled = 4 * mib - 2 * sizeof(std::size_t);

  explicit Block(std::size_t capacity) : capacity_(capacity) {}

  friend void intrusive_ptr_add_ref(Block* block) { ++block->references_; }
  friend void intrusive_ptr_release(Block* block) {
    if (--block->references_ > 0) return;
    if (block->capacity_ > max_recycled) [[unlikely]]
      return Recycler::give_back(block, sizeof(Block) + block->capacity_);
    Recycler::local().release(block, sizeof(Block) + block->capacity_);
  }

  std::size_t capacity_;
  std::size_t references_ = 0;
};

struct Bytes {
  BlockPtr block;  // Null when `view` is a constant.
  std::string_view view;

  [[nodiscard]] static Bytes copy(std::string_view text) {
    if (text.empty()) return {};
    BlockPtr block = Block::create(text.size());
    const std::string_view view(block->data(), text.size());
    std::memcpy(block->data(), text.data(), text.size());
    return {std::move(block), view};
  }

  [[nodiscard]] static Bytes join(std::initializer_list<std::string_view> parts) {
    std::size_t size = 0;
    for (const std::string_view part : parts) size += part.size();
    BlockPtr block = Block::create(size);
    const std::string_view view(block->data(), size);
    char* cursor = block->data();
    for (const std::string_view part : parts) cursor += part.copy(cursor, part.size());
    return {std::move(block), view};
  }

  [[nodiscard]] static Bytes constant(std::string_view text) { return {nullptr, text}; }
};

// Bytes that are on loan for one call. If they lie in `block`, holding on to that is better than copying
// them.
struct Payload {
  std::string_view data;
  Block* block = nullptr;

  [[nodiscard]] static Payload of(const Bytes& bytes) { return {bytes.view, bytes.block.get()}; }
  [[nodiscard]] Bytes keep() const { return block != nullptr ? Bytes{block, data} : Bytes::copy(data); }
};

}  // namespace mcring
