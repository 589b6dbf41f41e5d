// Per-thread free lists in power-of-two sizes, which keep the request path away from the heap.
// Memory may be released on another thread than the one that allocated it.
#pragma once

#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <new>

#include "base/units.h"

namespace mcring {

class Recycler {
 public:
  static constexpr std::size_t max_idle_bytes = 16 * mib;

  Recycler() = default;
  Recycler(const Recycler&) = delete;
  Recycler& operator=(const Recycler&) = delete;
  ~Recycler() { purge(); }

  [[nodiscard]] static Recycler& local() {
    thread_local Recycler recycler;
    return recycler;
  }

  // How many bytes an allocation of `size` really has.
  [[nodiscard]] static std::size_t usable_size(std::size_t size) {
    return std::size_t{1} << size_class(size);
  }

  [[nodiscard]] void* allocate(std::size_t size) {
    Idle*& list = idle_[size_class(size)];
    if (list == nullptr) return allocate_new(usable_size(size));
    void* const memory = list;
    ASAN_UNPOISON_MEMORY_REGION(memory, usable_size(size));
    list = list->next;
    // Idle memory has often left the CPU's cache, and requests come in runs.
    if (list != nullptr) {
      __builtin_prefetch(list, 1);
      __builtin_prefetch(reinterpret_cast<char*>(list) + 64, 1);
    }
    idle_bytes_ -= usable_size(size);
    return memory;
  }

  void release(void* memory, std::size_t size) {
    Idle*& list = idle_[size_class(size)];
    list = new (memory) Idle{list};
    ASAN_POISON_MEMORY_REGION(memory, usable_size(size));
    idle_bytes_ += usable_size(size);
    // Starting afresh keeps the sizes of a past burst from crowding out those in use now.
    if (idle_bytes_ > max_idle_bytes_) purge();
  }

  // For memory that is not to be recycled, and may have any size.
  [[nodiscard]] static void* allocate_new(std::size_t size);
  static void give_back(void* memory, std::size_t size);

  // Gives all idle memory back to the heap.
  void purge();
  // Call now and then. It purges if a burst has left memory behind.
  void tidy();
  void limit_idle_bytes(std::size_t most) { max_idle_bytes_ = std::min(most, max_idle_bytes); }

  [[nodiscard]] std::size_t idle_bytes() const { return idle_bytes_; }

 private:
  struct Idle {
    Idle* next;
  };

  static std::size_t size_class(std::size_t size) {
    return static_cast<std::size_t>(std::bit_width(std::max(size, 64UZ) - 1));
  }

  std::array<Idle*, 64> idle_{};
  std::size_t idle_bytes_ = 0;
  std::size_t max_idle_bytes_ = max_idle_bytes;
  bool purged_ = false;  // Since it last tidied.
};

template <typename T>
struct RecyclingAllocator {
  using value_type = T;

  RecyclingAllocator() = default;
  template <typename Other>
  RecyclingAllocator(const RecyclingAllocator<Other>& /*other*/) {}

  // NOLINTBEGIN(bugprone-sizeof-expression): a deque also allocates pointers.
  T* allocate(std::size_t count) { return static_cast<T*>(Recycler::local().allocate(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t count) {
    Recycler::local().release(static_cast<void*>(memory), count * sizeof(T));
  }
  // NOLINTEND(bugprone-sizeof-expression)
  bool operator==(const RecyclingAllocator&) const = default;
};

}  // namespace mcring
