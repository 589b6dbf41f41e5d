// One attempt to connect to an address. It keeps itself alive until it has finished or been cancelled.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/address.h"
#include "net/asio.h"
#include "net/trust.h"

namespace mcring {

class Dialer : public std::enable_shared_from_this<Dialer> {
 public:
  using Done = std::function<void(ErrorCode, Socket)>;

  Dialer(asio::io_context& io, const Trust& trust, Done done)
      : trust_(trust), socket_(io), done_(std::move(done)) {}

  // What to tell an operator of an error that `done` was given.
  [[nodiscard]] static std::string explain(ErrorCode error);

  // Whether it means that nothing listens there.
  [[nodiscard]] static bool is_refusal(ErrorCode error);

  // Whether it means that this host is short of something.
  [[nodiscard]] static bool is_local(ErrorCode error);

  // A host name fails: discovery replaces those that it can resolve.
  void start(const Address& address);

  // `done` will not be called.
  void cancel();

 private:
  void refuse(ErrorCode error);
  void finish(ErrorCode error);

  const Trust& trust_;
  Socket socket_;
  Done done_;
};

}  // namespace mcring
