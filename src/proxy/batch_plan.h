// A plan that passes its clients' own requests on, a batch at a time.
#pragma once

#include <vector>

#include "proxy/plan.h"

namespace mcring {

class BatchPlan : public Plan {
 public:
  BatchPlan(View& view, std::string_view key, Position position, std::function<void(Plan&)> wake)
      : Plan(view, key, std::move(wake)), lane_(static_cast<unsigned>(position % view.lanes)) {}

 protected:
  // Returns the index of its answer.
  virtual std::size_t send_job(const Job& job, TimePoint now) = 0;

  std::size_t send_to(NodeId node, const Request& request, const Bytes& data, TimePoint now) {
    return send(node, lane_, request, data, now);
  }
  void send_own(NodeId node, const OwnRequest& request, TimePoint now) {
    send_to(node, request.view(), request.data, now);
  }

  // Sends jobs from the front of the queue.
  void send_batch(bool reads_only, TimePoint now);
  // `job` is the first that the batch does not have.
  void add_to_batch(const Job& job, TimePoint now);
  void answer_batch(const std::vector<Answer>& answers, TimePoint now);
  // Answers the first job with what may be a value, whose size then limits the next batch.
  void conclude_fetch(const Answer& answer, TimePoint now);

  // For each job at the front of the queue, the index of its answer.
  [[nodiscard]] std::vector<std::size_t>& batch() { return batch_; }

 private:
  unsigned lane_;
  std::vector<std::size_t> batch_;
  std::size_t largest_reply_ = 0;  // Of the batch before, if there was one.
};

}  // namespace mcring
