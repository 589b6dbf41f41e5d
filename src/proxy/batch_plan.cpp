#include "proxy/batch_plan.h"

#include <algorithm>

namespace mcring {
namespace {

constexpr std::size_t max_batch_requests = 512;
// The values of a batch are all held at once.
constexpr std::size_t max_batch_bytes = 4 * mib;
constexpr std::size_t first_batch_values = 32;

// One fetch serves both.
bool is_same_get(const RequestTraits& first, const RequestTraits& second) {
  return first.command == second.command && is_retrieval(first.command) && first.repeatable;
}

}  // namespace

void BatchPlan::send_batch(bool reads_only, TimePoint now) {
  const std::size_t size = std::exchange(largest_reply_, 0);
  std::size_t values_left = size == 0 ? first_batch_values : max_batch_bytes / size + 1;
  for (const Job& job : jobs()) {
    const Command command = job.exchange->traits.command;
    if (command == Command::move || (reads_only && !is_read(job.exchange->traits))) break;
    if (requests_sent() == max_batch_requests || values_left == 0) break;
    const std::size_t before = requests_sent();
    add_to_batch(job, now);
    if (requests_sent() > before && fetches_value(command)) --values_left;
  }
}

void BatchPlan::add_to_batch(const Job& job, TimePoint now) {
  const bool shares =
      !batch_.empty() && is_same_get(jobs()[batch_.size() - 1].exchange->traits, job.exchange->traits);
  batch_.push_back(shares ? batch_.back() : send_job(job, now));
}

void BatchPlan::answer_batch(const std::vector<Answer>& answers, TimePoint now) {
  for (const std::size_t index : std::exchange(batch_, {})) conclude_fetch(answers[index], now);
}

void BatchPlan::conclude_fetch(const Answer& answer, TimePoint now) {
  if (fetches_value(jobs().front().exchange->traits.command))
    largest_reply_ = std::max(largest_reply_, answer.bytes.view.size());
  conclude_front(answer, now);
}

}  // namespace mcring
