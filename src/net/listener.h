// Accepts connections on one address, on the thread of its io_context. It hands them over as
// descriptors, so that any thread can adopt them.
#pragma once

#include <functional>
#include <list>
#include <string_view>
#include <vector>

#include "base/address.h"
#include "net/asio.h"

namespace mcring {

struct Accepted {
  Protocol protocol;
  int descriptor;

  // The descriptor as a socket of `io`. If that fails, both are closed.
  [[nodiscard]] Socket adopt(asio::io_context& io) const;

  void turn_away(std::string_view last_words) const;
};

class Listener {
 public:
  using OnAccept = std::function<void(Accepted)>;

  // Binds everything that the address resolves to, or throws an error that says what to do.
  Listener(asio::io_context& io, const Address& address, OnAccept on_accept);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

  [[nodiscard]] const Address& address() const { return address_; }
  [[nodiscard]] std::vector<Endpoint> endpoints() const;

  // Hands over the connections that are already waiting, and takes no more.
  void stop();

 private:
  struct Port {
    Endpoint endpoint;
    Acceptor acceptor;
    Timer pause;
  };

  void bind(asio::io_context& io, const Endpoint& endpoint);
  void await_connections(Port& port);
  [[nodiscard]] ErrorCode accept_waiting(Port& port, int most);
  void remove_socket_file();

  Address address_;
  std::list<Port> ports_;
  OnAccept on_accept_;
  bool owns_file_ = false;
  bool starved_ = false;
};

}  // namespace mcring
