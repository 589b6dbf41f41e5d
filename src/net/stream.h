// A non-blocking socket, with or without TLS, that reads into a borrowed buffer and writes straight from a
// queue. It stays on one worker thread. Each pending wait holds a reference to it.
#pragma once

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>
#include <cstdint>
#include <memory>
#include <utility>

#include "base/input_buffer.h"
#include "base/output_queue.h"
#include "net/asio.h"
#include "net/tls.h"

namespace mcring {

class Stream : public boost::intrusive_ref_counter<Stream, boost::thread_unsafe_counter> {
 public:
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  virtual ~Stream() = default;

 protected:
  explicit Stream(asio::io_context& io) : socket_(io) {}

  // None of these is called from within a call to this class.
  virtual void on_input() = 0;                     // More bytes are in input().
  virtual void on_input_end(ErrorCode error) = 0;  // `asio::error::eof` if the peer has only stopped writing.
  virtual void on_writable() = 0;
  [[nodiscard]] virtual bool reads_frugally() const { return false; }

  // The handshake runs while input is awaited. on_writable() follows it.
  [[nodiscard]] ErrorCode open(Socket socket, std::unique_ptr<Tls> tls = nullptr);
  // `other` must have no wait pending, and no input.
  void take_over(Stream& other);
  [[nodiscard]] bool is_shaking_hands() const { return tls_ && !tls_->is_established(); }
  [[nodiscard]] Endpoint peer() const;
  [[nodiscard]] bool is_open() const { return socket_.is_open(); }
  [[nodiscard]] bool is_blocked() const { return awaiting_room_; }
  [[nodiscard]] InputBuffer& input() { return input_; }
  [[nodiscard]] bool has_unread_bytes() const;
  // Both ways, since the last call. It wraps at 4 GiB.
  [[nodiscard]] std::uint32_t take_traffic() { return std::exchange(traffic_, 0); }

  // Leads to one call of on_input() or on_input_end(). Waiting takes no buffer.
  void await_input();

  // Writes what the socket takes. If some of `output` is left, on_writable() follows.
  [[nodiscard]] ErrorCode write(OutputQueue& output);

  // Whether the peer has all that was written. Closing before then can lose it, if the peer writes again.
  [[nodiscard]] bool has_delivered();
  void say_farewell();  // Ends TLS. Input then comes as it is on the wire.
  void end_output();

  // Both drop the input and end all waits. The stream can be opened again.
  void close();
  void abort();  // Also discards what the kernel has not sent.

 private:
  template <typename Handler>
  void await(Socket::wait_type event, Handler handler);
  void read();
  void shake_hands();
  [[nodiscard]] std::size_t read_sealed(std::span<char> room, ErrorCode& error);
  [[nodiscard]] ErrorCode write_sealed(OutputQueue& output);
  [[nodiscard]] ErrorCode transmit(OutputQueue& output);

  Socket socket_;
  std::unique_ptr<Tls> tls_;
  InputBuffer input_;
  std::uint32_t epoch_ = 0;  // Tells the waits of an earlier connection from those of this one.
  std::uint32_t traffic_ = 0;
  bool awaiting_input_ = false;
  bool awaiting_room_ = false;
};

}  // namespace mcring
