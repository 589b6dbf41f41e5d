#include "base/recycler.h"

#include <utility>

#include "base/memory.h"

namespace mcring {

[[gnu::noinline]] void* Recycler::allocate_new(std::size_t size) {
  Memory::add(size);
  return ::operator new(size);
}

[[gnu::noinline]] void Recycler::give_back(void* memory, std::size_t size) {
  Memory::remove(size);
  ::operator delete(memory);
}

// What is left after a purge may be little, but it lies scattered, and keeps many pages in use.
void Recycler::tidy() {
  if (purged_ || idle_bytes_ > max_idle_bytes_ / 4) purge();
  purged_ = false;
}

[[gnu::noinline]] void Recycler::purge() {
  for (Idle*& list : idle_) {
    while (list != nullptr) {
      ASAN_UNPOISON_MEMORY_REGION(list, sizeof(Idle));
      ::operator delete(std::exchange(list, list->next));
    }
  }
  Memory::remove(std::exchange(idle_bytes_, 0));
  purged_ = true;
}

}  // namespace mcring
