// One timer for all of a worker's deadlines. Arming a timer is a system call, so this one is left
// alone until it fires, unless an earlier deadline comes up.
#pragma once

#include <boost/intrusive/list.hpp>

#include "base/clock.h"
#include "net/asio.h"

namespace mcring {

class Timed
    : public boost::intrusive::list_base_hook<boost::intrusive::tag<Timed>,
                                              boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
 public:
  using Hook = list_base_hook;

  [[nodiscard]] virtual TimePoint deadline() const = 0;
  virtual void on_deadline() = 0;

 protected:
  ~Timed() = default;
};

class DeadlineSweep {
 public:
  explicit DeadlineSweep(asio::io_context& io) : timer_(io) {}

  // Call whenever the item's deadline may have come nearer. It is watched until that is `never`.
  void watch(Timed& item, TimePoint deadline) {
    if (!item.is_linked()) watched_.push_back(item);
    if (deadline < armed_for_) arm(deadline);
  }

 private:
  using List = boost::intrusive::list<Timed, boost::intrusive::base_hook<Timed::Hook>,
                                      boost::intrusive::constant_time_size<false>>;

  void arm(TimePoint deadline);
  void sweep();

  Timer timer_;
  List watched_;
  TimePoint armed_for_ = never;
};

}  // namespace mcring
