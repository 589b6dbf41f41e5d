// The way to one backend, as those who send on it see it.
#pragma once

#include <cstdint>

#include "base/bytes.h"
#include "base/clock.h"
#include "proxy/exchange.h"

namespace mcring {

enum class Admission : std::uint8_t {
  queued,
  congested,  // Queued, but the sender should await its replies before it sends more.
  refused,
  answered,  // Only a router says this: the exchange has its `reply`, from the near cache.
};

class Link {
 public:
  // Never completes the exchange within the call. Requests for one key keep their order.
  [[nodiscard]] virtual Admission enqueue(Exchange& exchange, Payload payload, TimePoint deadline) = 0;

  // Whether it refuses everything for now.
  [[nodiscard]] virtual bool is_down() const = 0;

 protected:
  ~Link() = default;
};

}  // namespace mcring
