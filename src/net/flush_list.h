// Defers writing to the end of a loop turn, so that one system call carries everything that the turn
// produced for a connection. One per worker.
#pragma once

#include <boost/intrusive/list.hpp>

#include "net/asio.h"

namespace mcring {

class Flushable
    : public boost::intrusive::list_base_hook<boost::intrusive::tag<Flushable>,
                                              boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
 public:
  using Hook = list_base_hook;

  // May add itself or others to the list, and may destroy itself.
  virtual void flush() = 0;

 protected:
  ~Flushable() = default;
};

class FlushList {
 public:
  explicit FlushList(asio::io_context& io) : io_(io) {}

  // Adding twice in one turn is harmless.
  void add_client(Flushable& client) { add(clients_, client); }
  void add_backend(Flushable& backend) { add(backends_, backend); }

 private:
  using List = boost::intrusive::list<Flushable, boost::intrusive::base_hook<Flushable::Hook>,
                                      boost::intrusive::constant_time_size<false>>;

  void add(List& list, Flushable& item) {
    if (item.is_linked()) return;
    list.push_back(item);
    if (!posted_) post();
  }

  void post();
  void run();

  asio::io_context& io_;
  List clients_;
  List backends_;
  bool posted_ = false;
};

}  // namespace mcring
