// One client's use of one pool. All that it has under way there is routed by one view. It takes up a newer
// one only once that is answered, which keeps its requests for one key in order across a change.
#pragma once

#include <utility>

#include "proxy/router.h"

namespace mcring {

class Leg {
 public:
  explicit Leg(Router& router) : router_(&router) {}

  // Lets requests start, until close(). If they must wait, the client is woken when that may have changed.
  [[nodiscard]] bool open(TimePoint now) { return is_open_ || take_view(now); }

  void close() {
    if (std::exchange(is_open_, false) && under_way_ == 0) leave_view();
  }

  void on_sent() { ++under_way_; }

  // Returns whether that was the last, and it has let go of its view.
  [[nodiscard]] bool on_answered() {
    if (--under_way_ > 0 || is_open_) return false;
    leave_view();
    return true;
  }

  void abandon() {
    under_way_ = 0;
    if (view_ != nullptr) leave_view();
  }

  [[nodiscard]] Router& router() const { return *router_; }
  [[nodiscard]] bool is_idle() const { return under_way_ == 0; }
  [[nodiscard]] View& view() const { return *view_; }  // While it is open, or not idle.

  // These are for while it is open. Without a licence, requests fail.
  [[nodiscard]] bool is_licensed() const { return is_licensed_; }
  [[nodiscard]] TimePoint opened_at() const { return opened_at_; }
  [[nodiscard]] TimePoint deadline() const { return deadline_; }

 private:
  [[nodiscard]] bool take_view(TimePoint now) {
    View* const current = router_->view();  // NOLINT(misc-const-correctness): `view_` changes it.
    if (view_ != nullptr && view_ != current) return false;
    is_licensed_ = current->is_licensed(now);
    if (!is_licensed_ && router_->should_wait(now)) return false;
    if (std::exchange(view_, current) == nullptr) ++view_->users;
    opened_at_ = now;
    deadline_ = now + view_->topology->settings().timeout;
    return is_open_ = true;
  }

  void leave_view() { router_->release(*std::exchange(view_, nullptr)); }

  Router* router_;
  View* view_ = nullptr;
  TimePoint opened_at_;
  TimePoint deadline_;
  unsigned under_way_ = 0;  // Exchanges at a backend or a plan.
  bool is_open_ = false;
  bool is_licensed_ = false;
};

}  // namespace mcring
