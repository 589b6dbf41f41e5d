// The requests bound for one backend connection that have not been released for writing.
//
// Retrievals wait aside and go last, as one line per verb, because memcached makes a system call
// for each line. Only requests for different keys ever pass each other.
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
    std::size_t key_bytes = 0;
  };

  [[nodiscard]] static bool has_room(const Retrieval& retrieval, Exchange& exchange);
  [[nodiscard]] static bool must_precede(const Retrieval& retrieval, const Exchange& exchange);
  void write(Retrieval& retrieval);
  void write_without_salt(Exchange& exchange);

  OutputQueue& output_;
  std::uint64_t salt_;
  BackendQueue written_;
  std::array<Retrieval, retrieval_count> retrievals_;
  std::size_t size_ = 0;
};

}  // namespace mcring
