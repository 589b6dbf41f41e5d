#include "net/stream.h"

#include <linux/sockios.h>
#include <sys/ioctl.h>

#include <boost/asio/bind_allocator.hpp>
#include <boost/asio/post.hpp>
#include <boost/container/static_vector.hpp>
#include <utility>

#include "base/recycler.h"

namespace mcring {
namespace {

constexpr std::size_t max_gathered = 64;  // The most that Asio passes to one system call.

}  // namespace

ErrorCode Stream::open(Socket socket, std::unique_ptr<Tls> tls) {
  socket_ = std::move(socket);
  tls_ = std::move(tls);
  ErrorCode error;
  socket_.non_blocking(true, error);
  return error;
}

void Stream::take_over(Stream& other) {
  socket_ = std::move(other.socket_);
  tls_ = std::move(other.tls_);
}

Endpoint Stream::peer() const {
  ErrorCode ignored;
  return socket_.remote_endpoint(ignored);
}

bool Stream::has_unread_bytes() const {
  ErrorCode ignored;
  return socket_.available(ignored) > 0 || (tls_ && tls_->holds_unread_bytes());
}

template <typename Handler>
void Stream::await(Socket::wait_type event, Handler handler) {
  auto on_ready = [self = boost::intrusive_ptr(this), epoch = epoch_, handler](ErrorCode /*error*/) {
    // If the socket has failed, the read or write that follows says how.
    if (self->epoch_ == epoch) handler();
  };
  if (tls_ && event == Socket::wait_read && tls_->may_hold_input()) [[unlikely]]
    return asio::post(socket_.get_executor(), [on_ready = std::move(on_ready)] { on_ready({}); });
  socket_.async_wait(event, asio::bind_allocator(RecyclingAllocator<char>{}, std::move(on_ready)));
}

void Stream::await_input() {
  if (std::exchange(awaiting_input_, true)) return;
  await(Socket::wait_read, [this] {
    awaiting_input_ = false;
    read();
  });
}

void Stream::read() {
  if (is_shaking_hands()) [[unlikely]]
    return shake_hands();
  const std::span<char> room = input_.prepare(reads_frugally());
  ErrorCode error;
  const std::size_t count =
      tls_ ? read_sealed(room, error) : socket_.read_some(asio::buffer(room.data(), room.size()), error);
  input_.commit(count);
  traffic_ += static_cast<std::uint32_t>(count);
  if (!error) {
    on_input();
  } else if (error == asio::error::would_block) {
    await_input();
  } else {
    on_input_end(error);
  }
  input_.shrink();
}

[[gnu::noinline]] void Stream::shake_hands() {
  const ErrorCode error = tls_->shake_hands(socket_);
  static_cast<void>(transmit(tls_->sealed()));  // The next read says so, if this fails.
  if (error && error != asio::error::would_block) return on_input_end(error);
  await_input();
  if (!error) on_writable();
}

[[gnu::noinline]] std::size_t Stream::read_sealed(std::span<char> room, ErrorCode& error) {
  const std::size_t count = tls_->read(socket_, room, error);
  static_cast<void>(transmit(tls_->sealed()));  // TLS itself can have something to say in return.
  return count;
}

ErrorCode Stream::write(OutputQueue& output) {
  return tls_ ? write_sealed(output) : transmit(output);
}

[[gnu::noinline]] ErrorCode Stream::write_sealed(OutputQueue& output) {
  ErrorCode error = transmit(tls_->sealed());
  while (!error && !awaiting_room_) {
    error = tls_->seal(output);
    if (error || tls_->sealed().empty()) break;
    error = transmit(tls_->sealed());
  }
  return error;
}

ErrorCode Stream::transmit(OutputQueue& output) {
  while (!awaiting_room_ && !output.empty()) {
    boost::container::static_vector<asio::const_buffer, max_gathered> buffers;
    std::size_t offered = 0;
    for (const Bytes& piece : output.pieces()) {
      if (buffers.size() == max_gathered) break;
      buffers.emplace_back(piece.view.data(), piece.view.size());
      offered += piece.view.size();
    }
    ErrorCode error;
    const std::size_t written =
        buffers.size() == 1 ? socket_.write_some(buffers.front(), error) : socket_.write_some(buffers, error);
    if (error && error != asio::error::would_block) return error;
    output.consume(written);
    traffic_ += static_cast<std::uint32_t>(written);
    if (written < offered) {
      awaiting_room_ = true;
      await(Socket::wait_write, [this] {
        awaiting_room_ = false;
        on_writable();
      });
    }
  }
  return {};
}

bool Stream::has_delivered() {
  int undelivered = 0;
  return ::ioctl(socket_.native_handle(), SIOCOUTQ, &undelivered) != 0 || undelivered == 0;
}

void Stream::say_farewell() {
  if (!tls_) return;
  tls_->seal_farewell();
  static_cast<void>(transmit(tls_->sealed()));
  tls_.reset();
}

void Stream::end_output() {
  ErrorCode ignored;
  socket_.shutdown(Socket::shutdown_send, ignored);
}

void Stream::close() {
  ErrorCode ignored;
  socket_.close(ignored);
  tls_.reset();
  input_ = {};
  ++epoch_;
  awaiting_input_ = awaiting_room_ = false;
}

void Stream::abort() {
  ErrorCode ignored;
  socket_.set_option(Socket::linger(true, 0), ignored);
  close();
}

}  // namespace mcring
