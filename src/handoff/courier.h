// Carries the requests of the board's machines over a thread's links.
#pragma once

#include <list>
#include <map>
#include <memory>

#include "board/messenger.h"
#include "handoff/surroundings.h"
#include "proxy/errand.h"

namespace mcring {

class Courier final : public Messenger {
 public:
  explicit Courier(Surroundings& surroundings) : surroundings_(surroundings) {}

  [[nodiscard]] std::shared_ptr<const Response> send(const Address& backend,
                                                     const std::vector<OwnRequest>& requests) override;

  // Fills in the responses that have come. Call it first in each run; sending uses its time.
  void collect(TimePoint now);

  [[nodiscard]] bool idle() const { return trips_.empty(); }

 private:
  struct Trip {
    Trip(Address address, Surroundings& surroundings)
        : backend(std::move(address)), errand([&surroundings] { surroundings.wake(); }) {}

    Address backend;
    TimePoint sent;
    Errand errand;
    std::shared_ptr<Response> response = std::make_shared<Response>();
  };

  [[nodiscard]] bool complete(Trip& trip);
  [[nodiscard]] Duration wait_for(const Address& backend) const;

  Surroundings& surroundings_;
  std::list<Trip> trips_;
  std::map<Address, Duration> slow_;  // How long to wait for those that need more than the least.
  TimePoint now_;
};

}  // namespace mcring
