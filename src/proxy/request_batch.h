// The requests bound for one backend connection that have not been released for writing.
//
// Retrievals wait aside and go last, as one line per verb, because memcached makes a system call
// for each line. Only requests for different keys ever pass each other.
//
// A read that equals the latest request for its key here shares that one's fetch. The fetch is still unsent,
// so its reply is no older than the read.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "base/output_queue.h"
#include "proxy/exchange.h"

namespace mcring {

class RequestBatch {
 public:
  RequestBatch(OutputQueue& output, std::uint64_t salt) : output_(output), salt_(salt) {}

  // For a request with data, that must be appended to the output next.
  void add(Exchange& exchange);

  // Completes the output, and moves the exchanges to `awaiting` in the order of their replies.
  void release(BackendQueue& awaiting);

  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  struct Retrieval {
    BackendQueue exchanges;
    std::vector<Position> positions;  // Of their keys, together so that they are quick to search.
    OutputQueue keys;                 // Each after a space.
    Exchange* last_fetch = nullptr;
  };

  // The latest request for one of the keys that map to it. One that is pushed out only costs a fetch.
  struct Latest {
    std::uint64_t tag = 0;  // Its position plus the round.
    Exchange* exchange = nullptr;
  };

  [[nodiscard]] bool share(Exchange& earlier, Exchange& read);
  void forget_latest();
  [[nodiscard]] static bool has_room(const Retrieval& retrieval, Exchange& exchange);
  [[nodiscard]] static bool must_precede(const Retrieval& retrieval, const Exchange& exchange);
  void write(Retrieval& retrieval);
  void write_without_salt(Exchange& exchange);

  OutputQueue& output_;
  std::uint64_t salt_;
  BackendQueue written_;
  std::array<Retrieval, retrieval_count> retrievals_;
  std::size_t size_ = 0;
  std::size_t waiting_ = 0;                        // The keys of all retrievals.
  std::uint64_t round_ = std::uint64_t{1} << 32U;  // Counts in the bits above a position.
  std::array<Latest, 64> latest_;
};

}  // namespace mcring
