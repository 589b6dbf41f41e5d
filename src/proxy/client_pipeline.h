// The conversation with one client, without the socket: it routes requests, and puts their replies
// back in order. A multi-get is an exchange per key, and `stats` an exchange per backend.
//
// All that it has under way is routed by one view. It takes up a newer one only once that is answered,
// which keeps its requests for one key in order across a change.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "base/clock.h"
#include "base/input_buffer.h"
#include "base/output_queue.h"
#include "protocol/pool_reply.h"
#include "protocol/text_parser.h"
#include "proxy/client_window.h"
#include "proxy/exchange.h"
#include "proxy/router.h"

namespace mcring {

class ClientPipeline final : private Requester {
 public:
  // `wake` asks for a later call of collect() and dispatch(). It must not make them itself.
  ClientPipeline(Router& router, unsigned lane, std::function<void()> wake)
      : router_(router), wake_(std::move(wake)), lane_(lane) {}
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

  // Makes the next dispatch refuse the request that is half received.
  void refuse_for_memory() { parser_.refuse_for_memory(); }

  // Drops all replies, now and to come. Requests already sent on still take effect.
  void abandon();

  [[nodiscard]] std::size_t unanswered() const { return queue_.size(); }
  [[nodiscard]] bool wants_input() const { return starved_; }
  [[nodiscard]] bool has_shed() const { return shed_count_ > 0; }
  // Its last dispatch had values to fetch again, and no room for them. Nothing will wake it.
  [[nodiscard]] bool awaits_memory() const { return awaits_memory_; }
  [[nodiscard]] bool has_quit() const { return quit_; }
  [[nodiscard]] bool idle() const { return queue_.empty() && output_.empty(); }
  [[nodiscard]] std::size_t backlog() const { return held_bytes_ + output_.size(); }  // Unsent replies.
  [[nodiscard]] bool overflowed() const { return backlog() > ClientWindow::fatal_backlog(); }

 private:
  // A flush_all runs by itself, between the requests before it and those after.
  enum class Flush : std::uint8_t { none, waiting, running };

  void on_reply(Exchange& exchange, ReplyKind kind, const Payload& reply, TimePoint now) override;
  void on_failure(Exchange& exchange, Failure failure) override;

  [[nodiscard]] bool take_view(TimePoint now);
  void leave_view();
  void parse_requests(InputBuffer& input, Stamp now, TimePoint deadline);
  void start(const Request& request, const InputBuffer& input, Stamp now, TimePoint deadline);
  void start_broadcast(const Request& request, TimePoint deadline);
  void send_flush(TimePoint deadline);
  void route(Exchange& exchange, std::string_view key, Payload payload, TimePoint deadline);

  void on_sent(Exchange& exchange, Admission admission);
  void finish(Exchange& exchange, Traffic::Outcome outcome, Bytes&& reply);
  void finish_without_backend(Exchange& exchange, std::string_view error);
  void leave_backend(Exchange& exchange);
  void on_all_answered();
  [[nodiscard]] bool drop_value(Exchange& exchange, ReplyKind kind, std::string_view reply);
  void shed(Exchange& exchange, std::size_t reply_size);
  void resend_shed(TimePoint deadline);
  void collect_stats(Exchange& exchange);

  Router& router_;
  View* view_ = nullptr;  // While anything is under way.
  std::function<void()> wake_;
  TextParser parser_;
  ClientWindow window_;
  RequesterQueue queue_;
  OutputQueue output_;
  std::unique_ptr<PoolReply> pool_reply_;  // Of the `stats` at the front of the queue.
  std::size_t held_bytes_ = 0;             // Replies that wait for earlier ones.
  unsigned shed_count_ = 0;                // Exchanges that were shed and are not done yet.
  unsigned under_way_ = 0;  // Exchanges at a backend or a plan, and one more during dispatch().
  unsigned lane_;
  Flush flush_ = Flush::none;
  bool licensed_ = false;
  bool starved_ = true;
  bool awaits_memory_ = false;
  bool quit_ = false;
  bool burst_ended_ = false;  // The output holds the last reply of a burst.
};

}  // namespace mcring
