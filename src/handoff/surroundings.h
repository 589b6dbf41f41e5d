// What a coordinator needs of its thread. This is the seam between handoff logic and sockets.
#pragma once

#include <memory>

#include "handoff/dump.h"
#include "handoff/report.h"
#include "proxy/link.h"
#include "proxy/router.h"
#include "routing/health.h"

namespace mcring {

class Surroundings {
 public:
  // A connection for the board alone, so that no client's request can hold up a poll.
  [[nodiscard]] virtual Link& link(const Address& backend) = 0;
  [[nodiscard]] virtual Health::Report health(const Address& backend) = 0;
  virtual void keep_links(const Addresses& backends) = 0;

  // Feeds `dump` from a new connection, until it has ended.
  virtual void start_dump(const Address& backend, std::shared_ptr<Dump> dump) = 0;

  // One that only the sweep uses.
  [[nodiscard]] virtual Router& router() = 0;

  // Asks for a call of Coordinator::run(), at the end of this turn.
  virtual void wake() = 0;

  virtual void grant(const Grant& grant) = 0;  // To every worker.
  virtual void report(const HandoffReport& report) = 0;
  virtual void show_heat(const Heat& heat) = 0;  // Of this proxy alone.

 protected:
  ~Surroundings() = default;
};

}  // namespace mcring
