// One attempt to reach a backend: it connects, shakes hands, logs in and hears its version. Whoever it was
// for then takes the stream over. Its waits keep it alive until it has finished or been cancelled.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/address.h"
#include "net/access.h"
#include "net/stream.h"
#include "protocol/greeting.h"
#include "proxy/loop.h"
#include "routing/health.h"

namespace mcring {

class Dialer final : public Stream {
 public:
  // The state is `up`, or `down` with the reason.
  using Done = std::function<void(const Health::Report&, Stream&)>;

  Dialer(Loop& loop, Access& access, Done done)
      : Stream(loop.io), loop_(loop), access_(access), connecting_(loop.io), done_(std::move(done)) {}

  // `done` is never called from within. A host name fails: discovery replaces those that it can resolve.
  void start(const Address& address);

  // `done` will not be called.
  void cancel();

 private:
  void on_connected(const Address& address, ErrorCode error);
  void on_input() override;
  void on_input_end(ErrorCode error) override;
  void on_writable() override;

  void refuse(const std::string& reason);
  void fail(const std::string& reason, Health::Cause cause = Health::Cause::other);

  Loop& loop_;
  Access& access_;
  Socket connecting_;
  Done done_;
  Greeting greeting_{std::nullopt};
  OutputQueue output_;
  bool uses_tls_ = false;
};

// What to tell an operator of a connection to a backend that has ended.
[[nodiscard]] std::string explain_end(ErrorCode error);

}  // namespace mcring
