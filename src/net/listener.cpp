#include "net/listener.h"

#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

#include <boost/asio/ip/v6_only.hpp>
#include <cerrno>
#include <filesystem>
#include <stdexcept>
#include <utility>

#include "base/log.h"
#include "net/endpoints.h"

namespace mcring {
namespace {

constexpr int accepts_per_turn = 64;
constexpr auto starved_pause = std::chrono::milliseconds(100);

// A proxy that was killed leaves its socket file behind. A live socket, or any other file, stays.
void remove_if_stale(asio::io_context& io, const Address& address) {
  std::error_code ignored;
  if (!std::filesystem::is_socket(address.host, ignored)) return;
  ErrorCode error;
  Socket(io).connect(literal_endpoint(address), error);
  if (error == asio::error::connection_refused) std::filesystem::remove(address.host, ignored);
}

}  // namespace

Socket Accepted::adopt(asio::io_context& io) const {
  Socket socket(io);
  ErrorCode error;
  socket.assign(protocol, descriptor, error);
  if (error) ::close(descriptor);
  return socket;
}

void Accepted::turn_away(std::string_view last_words) const {
  ::send(descriptor, last_words.data(), last_words.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  ::close(descriptor);
}

Listener::Listener(asio::io_context& io, const Address& address, OnAccept on_accept)
    : address_(address), on_accept_(std::move(on_accept)) {
  const bool has_file = address.kind == Address::Kind::unix_path;
  try {
    if (has_file) remove_if_stale(io, address);
    for (const Endpoint& endpoint : resolve(io, address)) bind(io, endpoint);
  } catch (const boost::system::system_error& error) {
    const bool taken = error.code() == asio::error::address_in_use;
    throw std::runtime_error(fmt::format("cannot listen on {} ({}); {}choose another address",
                                         address.to_string(), error.code().message(),
                                         taken ? "stop what uses it, or " : ""));
  }
  owns_file_ = has_file;
  for (Port& port : ports_) await_connections(port);
}

Listener::~Listener() {
  remove_socket_file();
}

void Listener::bind(asio::io_context& io, const Endpoint& endpoint) {
  Acceptor acceptor(io, endpoint.protocol());
  const int family = endpoint.protocol().family();
  if (family != AF_UNIX) {
    acceptor.set_option(Acceptor::reuse_address(true));
    // Accepted sockets inherit these two.
    acceptor.set_option(asio::ip::tcp::no_delay(true));
    acceptor.set_option(Acceptor::keep_alive(true));
  }
  if (family == AF_INET6) acceptor.set_option(asio::ip::v6_only(true));
  acceptor.bind(endpoint);
  acceptor.listen();
  acceptor.non_blocking(true);
  ports_.push_back({endpoint, std::move(acceptor), Timer(io)});
}

std::vector<Endpoint> Listener::endpoints() const {
  std::vector<Endpoint> endpoints;
  for (const Port& port : ports_) endpoints.push_back(port.endpoint);
  return endpoints;
}

void Listener::await_connections(Port& port) {
  port.acceptor.async_wait(Acceptor::wait_read, [this, &port](ErrorCode wait_error) {
    if (wait_error || !port.acceptor.is_open()) return;
    const ErrorCode error = accept_waiting(port, accepts_per_turn);
    if (!error) return await_connections(port);
    // The connection stays queued, so trying again at once would spin.
    if (!std::exchange(starved_, true)) {
      log::error(fmt::format("cannot accept connections ({}); raise the open-file limit", error.message()));
    }
    port.pause.expires_after(starved_pause);
    port.pause.async_wait([this, &port](ErrorCode cancelled) {
      if (!cancelled) await_connections(port);
    });
  });
}

// Fails only for want of descriptors or memory.
ErrorCode Listener::accept_waiting(Port& port, int most) {
  for (int count = 0; count < most; ++count) {
    const int descriptor = ::accept4(port.acceptor.native_handle(), nullptr, nullptr, SOCK_CLOEXEC);
    if (descriptor >= 0) {
      on_accept_({port.endpoint.protocol(), descriptor});
    } else if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM) {
      return {errno, boost::system::system_category()};
    } else if (errno == EAGAIN) {
      starved_ = false;
      break;
    }
  }
  return {};
}

void Listener::stop() {
  for (Port& port : ports_) {
    ErrorCode ignored = accept_waiting(port, Acceptor::max_listen_connections);
    port.pause.cancel();
    port.acceptor.close(ignored);
  }
  remove_socket_file();
}

void Listener::remove_socket_file() {
  if (std::exchange(owns_file_, false)) ::unlink(address_.host.c_str());
}

}  // namespace mcring
