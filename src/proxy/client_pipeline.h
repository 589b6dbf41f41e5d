// The conversation with one client, without the socket: it routes requests, and puts their replies
// back in order. A multi-get is an exchange per key, and a broadcast an exchange per backend.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "base/clock.h"
#include "base/input_buffer.h"
#include "base/output_queue.h"
#include "protocol/pool_reply.h"
#include "protocol/text_parser.h"
#include "proxy/backends.h"
#include "proxy/client_window.h"
#include "proxy/exchange.h"

namespace mcring {

class ClientPipeline final : private Requester {
 public:
  // `wake` asks for a later call of collect() and dispatch(). It must not make them itself.
  ClientPipeline(Backends& backends, unsigned lane, std::function<void()> wake)
      : backends_(backends), wake_(std::move(wake)), lane_(lane) {}
  ClientPipeline(const ClientPipeline&) = delete;
  ClientPipeline& operator=(const ClientPipeline&) = delete;
  ~ClientPipeline() { abandon(); }

  // Consumes and sends on as many requests as the window allows.
  void dispatch(InputBuffer& input, TimePoint now);

  // Moves the replies that are next in order to the output, and returns that.
  [[nodiscard]] OutputQueue& collect();

  // Whether the output should go now. Requests that came in one write are answered in one, as by memcached.
  [[nodiscard]] bool output_is_due() const {
    return burst_ended_ || queue_.empty() || output_.size() >= full_write;
  }

  // Drops all replies, now and to come. Requests already sent on still take effect.
  void abandon();

  [[nodiscard]] std::size_t unanswered() const { return queue_.size(); }
  [[nodiscard]] bool wants_input() const { return starved_; }
  [[nodiscard]] bool has_shed() const { return shed_count_ > 0; }
  [[nodiscard]] bool has_quit() const { return quit_; }
  [[nodiscard]] bool idle() const { return queue_.empty() && output_.empty(); }
  [[nodiscard]] bool overflowed() const;

 private:
  void on_reply(Exchange& exchange, const Reply& reply, const InputBuffer& source) override;
  void on_failure(Exchange& exchange, Failure failure) override;

  [[nodiscard]] std::size_t backlog() const { return held_bytes_ + output_.size(); }
  void start(const Request& request, const InputBuffer& input, TimePoint deadline);
  void broadcast(const Request& request, TimePoint deadline);
  void send(NodeId node, Exchange& exchange, Payload payload, TimePoint deadline);
  void finish(Exchange& exchange, Bytes reply);
  void leave_backend(Exchange& exchange);
  [[nodiscard]] bool should_shed(const Exchange& exchange, const Reply& reply) const;
  void shed(Exchange& exchange, std::size_t reply_size);
  void resend_shed(TimePoint deadline);
  void collect_broadcast(Exchange& exchange);

  Backends& backends_;
  std::function<void()> wake_;
  TextParser parser_;
  ClientWindow window_;
  RequesterQueue queue_;
  OutputQueue output_;
  std::unique_ptr<PoolReply> pool_reply_;  // Of the broadcast at the front of the queue.
  std::size_t held_bytes_ = 0;             // Replies that wait for earlier ones.
  unsigned shed_count_ = 0;                // Exchanges that were shed and are not done yet.
  unsigned lane_;
  bool starved_ = true;
  bool quit_ = false;
  bool burst_ended_ = false;  // The output holds the last reply of a burst.
};

}  // namespace mcring
