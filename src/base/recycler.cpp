#include "base/recycler.h"

#include <utility>

namespace mcring {

[[gnu::noinline]] void Recycler::purge() {
  for (Idle*& list : idle_) {
    while (list != nullptr) {
      ASAN_UNPOISON_MEMORY_REGION(list, sizeof(Idle));
      ::operator delete(std::exchange(list, list->next));
    }
  }
  idle_bytes_ = 0;
}

}  // namespace mcring
