#include "net/stream.h"

#include <linux/sockios.h>
#include <sys/ioctl.h>

#include <boost/asio/bind_allocator.hpp>
#include <boost/container/static_vector.hpp>
#include <utility>

#include "base/recycler.h"

namespace mcring {
namespace {

constexpr std::size_t max_gathered = 64;  // The most that Asio passes to one system call.

}  // namespace

ErrorCode Stream::open(Socket socket) {
  socket_ = std::move(socket);
  ErrorCode error;
  socket_.non_blocking(true, error);
  return error;
}

bool Stream::has_unread_bytes() const {
  ErrorCode ignored;
  return socket_.available(ignored) > 0;
}

template <typename Handler>
void Stream::await(Socket::wait_type event, Handler handler) {
  auto on_ready = [self = boost::intrusive_ptr(this), epoch = epoch_, handler](ErrorCode /*error*/) {
    // If the socket has failed, the read or write that follows says how.
    if (self->epoch_ == epoch) handler();
  };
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
  const std::span<char> room = input_.prepare(reads_frugally());
  ErrorCode error;
  const std::size_t count = socket_.read_some(asio::buffer(room.data(), room.size()), error);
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

ErrorCode Stream::write(OutputQueue& output) {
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

void Stream::end_output() {
  ErrorCode ignored;
  socket_.shutdown(Socket::shutdown_send, ignored);
}

void Stream::close() {
  ErrorCode ignored;
  socket_.close(ignored);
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
