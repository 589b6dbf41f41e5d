// Counts of requests by how they ended. Each has one thread that writes it, so counting takes no lock.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <set>

#include "base/latency.h"
#include "protocol/reply.h"
#include "protocol/verb.h"

namespace mcring {

struct Traffic {
  enum class Outcome : std::uint8_t { hit, miss, error, done };

  [[nodiscard]] static Outcome outcome_of(bool fetches, ReplyKind reply) {
    if (is_error(reply)) return Outcome::error;
    if (!fetches) return Outcome::done;
    return reply == ReplyKind::end || reply == ReplyKind::meta_miss ? Outcome::miss : Outcome::hit;
  }

  void count(Verb verb, Outcome outcome) { counts[verb][static_cast<std::size_t>(outcome)].add(1); }

  // Each is for one verb, or for all.
  [[nodiscard]] std::uint64_t requests(Verb verb) const;
  [[nodiscard]] std::uint64_t requests() const;
  [[nodiscard]] std::uint64_t with(Outcome outcome, Verb verb) const {
    return counts[verb][static_cast<std::size_t>(outcome)].value();
  }
  [[nodiscard]] std::uint64_t with(Outcome outcome) const;

  void add(const Traffic& other);

  std::array<std::array<Counter, 4>, verb_names.size()> counts;  // By verb, then outcome.
  Latency latency;
  Counter shared_reads;  // For a backend: those that another's fetch has answered. They are not in `counts`.
  // For clients.
  Counter copy_reads;
  Counter near_hits;
  Counter near_misses;
  Counter near_bytes;  // Held now.
};

// The traffic of several threads together.
class TrafficSum {
 public:
  // Makes `traffic` count towards the sum. What it has counted stays in when this ends.
  class Part {
   public:
    Part(TrafficSum& sum, const Traffic& traffic);
    Part(const Part&) = delete;
    Part& operator=(const Part&) = delete;
    ~Part();

   private:
    TrafficSum& sum_;
    const Traffic& traffic_;
  };

  [[nodiscard]] Traffic total() const;

 private:
  mutable std::mutex mutex_;
  std::set<const Traffic*> parts_;
  Traffic of_former_parts_;
};

}  // namespace mcring
