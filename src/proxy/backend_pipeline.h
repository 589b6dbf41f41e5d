// The conversation on one backend connection, without the socket: it queues many clients' requests
// and pairs the replies with them. Every request on the wire draws exactly one reply.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/clock.h"
#include "base/input_buffer.h"
#include "base/output_queue.h"
#include "proxy/exchange.h"
#include "proxy/link.h"
#include "proxy/request_batch.h"
#include "routing/traffic.h"

namespace mcring {

class BackendPipeline {
 public:
  static constexpr std::size_t full_batch = 256;
  static constexpr std::size_t congested_bytes = 8 * mib;
  static constexpr std::size_t congested_exchanges = 32 * kib;
  static constexpr std::size_t max_bytes = 256 * mib;
  static constexpr std::size_t max_exchanges = 256 * kib;

  // `salt` is added to the CAS tokens of replies, and taken from those of requests.
  explicit BackendPipeline(std::uint64_t salt) : salt_(salt), batch_(output_, salt) {}
  BackendPipeline(const BackendPipeline&) = delete;
  BackendPipeline& operator=(const BackendPipeline&) = delete;
  ~BackendPipeline() { fail_all(Failure::backend_down); }

  [[nodiscard]] Admission enqueue(Exchange& exchange, Payload payload, TimePoint deadline);

  // Whether the batch should go now. It may grow while the backend works on the one before, so
  // system calls get fewer under load and an idle connection adds no delay.
  [[nodiscard]] bool batch_is_due() const {
    return awaiting_.empty() || batch_.size() >= full_batch || output_.size() >= full_write;
  }

  // Ends the current batch and returns everything that is still to be written.
  [[nodiscard]] OutputQueue& release();

  // Consumes and delivers the whole replies in `input`. False if the connection is out of step.
  [[nodiscard]] bool receive(InputBuffer& input, TimePoint now);

  void fail_all(Failure failure);

  [[nodiscard]] bool awaits_replies() const { return !awaiting_.empty(); }
  [[nodiscard]] bool has_batch() const { return batch_.size() > 0; }
  [[nodiscard]] bool idle() const { return awaiting_.empty() && batch_.size() == 0; }
  [[nodiscard]] TimePoint deadline() const;
  [[nodiscard]] const Traffic& traffic() const { return traffic_; }

  // Counts a request that it will not be sent.
  [[nodiscard]] Admission refuse(Exchange& exchange);

 private:
  [[nodiscard]] bool deliver_retrieval(const Reply& reply, const InputBuffer& input);
  [[nodiscard]] bool deliver_all(InputBuffer& input);
  [[nodiscard]] bool deliver_single(Reply& reply, InputBuffer& input);
  [[nodiscard]] bool skip_value(const Reply& reply, std::size_t size, const InputBuffer& input);
  void note_replies(std::size_t count, std::size_t bytes);
  void complete_front(const Reply& reply, const InputBuffer& input);
  void complete(Exchange& exchange, const Reply& reply, const Payload& bytes) const;
  void complete_shared(Exchange& first, Reply reply, const Payload& bytes);
  void fail_front(Failure failure);
  void complete_salted(Exchange& exchange, const Reply& reply) const;

  std::uint64_t salt_;
  OutputQueue output_;
  RequestBatch batch_;
  TimePoint received_at_;
  TimePoint batch_deadline_ = never;
  BackendQueue awaiting_;
  std::size_t to_skip_ = 0;  // Of a value that is too large to hold.
  // Recent replies, which tell how many requests it takes to owe `congested_bytes`.
  std::size_t sampled_replies_ = 0;
  std::size_t sampled_bytes_ = 0;
  std::size_t congested_at_ = congested_exchanges;
  bool expecting_end_ = false;  // The last key of a retrieval has hit.
  Traffic traffic_;
};

}  // namespace mcring
