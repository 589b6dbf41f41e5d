// The conversation with one client, without the socket: it routes requests, and puts their replies
// back in order. A multi-get is an exchange per key, and `stats` an exchange per backend.
#pragma once

#include <boost/container/small_vector.hpp>
#include <cstddef>
#include <functional>
#include <memory>

#include "base/clock.h"
#include "base/input_buffer.h"
#include "base/output_queue.h"
#include "protocol/binary_parser.h"
#include "protocol/gate.h"
#include "protocol/pool_reply.h"
#include "protocol/text_parser.h"
#include "proxy/client_window.h"
#include "proxy/entrance.h"
#include "proxy/exchange.h"
#include "proxy/leg.h"

namespace mcring {

class ClientPipeline final : private Requester {
 public:
  // `wake` asks for a later call of collect() and dispatch(). It must not make them itself.
  // With a `gate`, the client has to log in first.
  ClientPipeline(const Entrance& entrance, unsigned lane, std::function<void()> wake,
                 std::unique_ptr<Gate> gate = nullptr);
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
  void refuse_for_memory() {
    text_parser_.refuse_for_memory();
    binary_parser_.refuse_for_memory();
  }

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
  enum class Dialect : std::uint8_t { unknown, text, binary };

  // Why no more requests may start for now.
  enum class Hold : std::uint8_t {
    none,
    parked,    // The last of the queue is unsent, and waits for its pools.
    flushing,  // A flush_all runs by itself, between the requests before it and those after.
  };

  void on_reply(Exchange& exchange, ReplyKind kind, const Payload& reply, TimePoint now) override;
  void on_failure(Exchange& exchange, Failure failure) override;

  // It also answers for what is the same in all pools.
  [[nodiscard]] Router& home() const { return legs_.front().router(); }

  void choose_dialect(std::string_view input);
  void parse_input(InputBuffer& input, TimePoint now);
  void parse_binary(InputBuffer& input, TimePoint now);
  template <typename Parser>
  void parse_requests(Parser& parser, InputBuffer& input, TimePoint now);
  [[nodiscard]] Limits limits() const;
  [[nodiscard]] bool is_locked_out() const { return gate_ && !gate_->is_open(); }
  void screen(Request& request, RequestStorage& storage);
  [[nodiscard]] bool may_start(const ClientWindow::Quota& quota) const {
    return hold_ == Hold::none && window_.has_room(quota, queue_.size(), backlog());
  }
  void start_keys(InputBuffer& input, const ClientWindow::Quota& quota, TimePoint now);
  void start(const Request& request, const InputBuffer& input, TimePoint now, const Spot* spot = nullptr);
  void answer(Exchange& exchange);
  void park(Exchange& exchange, Payload payload);
  void send_parked(TimePoint now);
  void broadcast(Exchange& first);
  [[nodiscard]] Admission send_flush(Exchange& exchange);
  void route(Exchange& exchange, Payload payload, const Spot* spot = nullptr);
  void on_sent(Exchange& exchange, Admission admission);

  // In client_replies.cpp.
  void on_near_hit(Exchange& exchange);
  void finish(Exchange& exchange, Traffic::Outcome outcome, Bytes&& reply);
  void finish_without_backend(Exchange& exchange, std::string_view error);
  void leave_backend(Exchange& exchange);
  void on_leg_idle();
  [[nodiscard]] bool drop_value(Exchange& exchange, ReplyKind kind, std::string_view reply);
  void shed(Exchange& exchange, std::size_t reply_size);
  void resend_shed(TimePoint now);
  void collect_part(Exchange& exchange);
  void write_reply(Exchange& exchange, Bytes&& text);

  const Prefixes& prefixes_;
  boost::container::small_vector<Leg, 1> legs_;
  std::function<void()> wake_;
  std::unique_ptr<Gate> gate_;
  Bytes parked_data_;
  BinaryParser binary_parser_;
  TextParser text_parser_;
  ClientWindow window_;
  RequesterQueue queue_;
  OutputQueue output_;
  std::unique_ptr<PoolReply> pool_reply_;  // Of the broadcast at the front of the queue.
  std::size_t held_bytes_ = 0;             // Replies that wait for earlier ones.
  unsigned shed_count_ = 0;                // Exchanges that were shed and are not done yet.
  unsigned lane_;
  Dialect dialect_ = Dialect::unknown;
  Hold hold_ = Hold::none;
  bool starved_ = true;
  bool awaits_memory_ = false;
  bool quit_ = false;
  bool burst_ended_ = false;  // The output holds the last reply of a burst.
};

}  // namespace mcring
