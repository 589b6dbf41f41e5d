#include "net/flush_list.h"

#include <boost/asio/bind_allocator.hpp>
#include <boost/asio/post.hpp>

#include "base/recycler.h"

namespace mcring {

[[gnu::noinline]] void FlushList::post() {
  posted_ = true;
  asio::post(io_, asio::bind_allocator(RecyclingAllocator<char>{}, [this] { run(); }));
}

void FlushList::run() {
  // Clients go first: one that gets its replies may send on more requests in this same turn.
  for (List* const list : {&clients_, &backends_}) {
    // What is added meanwhile waits for the next turn, so no connection can keep the loop to itself.
    List due;
    due.swap(*list);
    while (!due.empty()) {
      Flushable& item = due.front();
      due.pop_front();
      item.flush();
    }
  }
  posted_ = false;
  if (!clients_.empty() || !backends_.empty()) post();
}

}  // namespace mcring
