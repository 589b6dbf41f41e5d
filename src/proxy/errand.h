// A few requests that go out together, for someone who acts once all are answered.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "protocol/own_request.h"
#include "proxy/link.h"

namespace mcring {

class Errand final : private Requester {
 public:
  // `wake` is called when the last answer comes, but never from within send(). It must only note that.
  explicit Errand(std::function<void()> wake) : wake_(std::move(wake)) {}
  Errand(const Errand&) = delete;
  Errand& operator=(const Errand&) = delete;
  ~Errand();

  // Returns the index of its answer.
  std::size_t send(Link& link, const Request& request, const Bytes& data, TimePoint deadline);

  [[nodiscard]] bool done() const { return outstanding_ == 0; }
  [[nodiscard]] std::size_t size() const { return answers_.size(); }

  // Once it is done. It can then be used again.
  [[nodiscard]] std::vector<Answer> take_answers();

 private:
  void on_reply(Exchange& exchange, ReplyKind kind, const Payload& reply, TimePoint now) override;
  void on_failure(Exchange& exchange, Failure failure) override;
  void finish(Exchange& exchange, Answer answer);

  std::function<void()> wake_;
  std::vector<Exchange*> exchanges_;  // Null once answered.
  std::vector<Answer> answers_;
  std::size_t outstanding_ = 0;
};

}  // namespace mcring
