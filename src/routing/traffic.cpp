#include "routing/traffic.h"

namespace mcring {
namespace {

template <std::size_t size>
void add_each(std::array<Counter, size>& sums, const std::array<Counter, size>& counters) {
  for (std::size_t index = 0; index < size; ++index) sums[index].add(counters[index].value());
}

}  // namespace

std::uint64_t Traffic::requests(Verb verb) const {
  std::uint64_t sum = 0;
  for (const Counter& counter : counts[verb]) sum += counter.value();
  return sum;
}

std::uint64_t Traffic::requests() const {
  return with(Outcome::hit) + with(Outcome::miss) + with(Outcome::error) + with(Outcome::done);
}

std::uint64_t Traffic::with(Outcome outcome) const {
  std::uint64_t sum = 0;
  for (const auto& of_verb : counts) sum += of_verb[static_cast<std::size_t>(outcome)].value();
  return sum;
}

void Traffic::add(const Traffic& other) {
  for (std::size_t verb = 0; verb < counts.size(); ++verb) add_each(counts[verb], other.counts[verb]);
  add_each(latency.buckets, other.latency.buckets);
  latency.nanoseconds.add(other.latency.nanoseconds.value());
  for (Counter Traffic::* const counter : {&Traffic::shared_reads, &Traffic::copy_reads, &Traffic::near_hits,
                                           &Traffic::near_misses, &Traffic::near_bytes})
    (this->*counter).add((other.*counter).value());
}

TrafficSum::Part::Part(TrafficSum& sum, const Traffic& traffic) : sum_(sum), traffic_(traffic) {
  const std::scoped_lock lock(sum_.mutex_);
  sum_.parts_.insert(&traffic_);
}

TrafficSum::Part::~Part() {
  const std::scoped_lock lock(sum_.mutex_);
  sum_.parts_.erase(&traffic_);
  sum_.of_former_parts_.add(traffic_);
}

Traffic TrafficSum::total() const {
  const std::scoped_lock lock(mutex_);
  Traffic total = of_former_parts_;
  for (const Traffic* const part : parts_) total.add(*part);
  return total;
}

}  // namespace mcring
