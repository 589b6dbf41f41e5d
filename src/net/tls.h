// The TLS of one connection, over a non-blocking socket. It reads that itself. What it has to write it
// leaves in a queue, so that no call has to be taken up again halfway.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "base/output_queue.h"
#include "net/asio.h"
#include "net/tls_context.h"

namespace mcring {

class Tls {
 public:
  explicit Tls(const TlsContext& context);  // To accept.
  // To connect. The certificate must be for `server_name`, which can be an IP address.
  Tls(const TlsContext& context, const std::string& server_name);
  Tls(const Tls&) = delete;
  Tls& operator=(const Tls&) = delete;
  ~Tls();

  // Whether the error is about TLS, and not about the socket.
  [[nodiscard]] static bool is_own(ErrorCode error);
  [[nodiscard]] static std::string explain(ErrorCode error);

  // Both give `would_block` if the socket has too little.
  [[nodiscard]] ErrorCode shake_hands(Socket& socket);
  [[nodiscard]] std::size_t read(Socket& socket, std::span<char> room, ErrorCode& error);

  // Encrypts the start of `plain`, and takes that off it only in the next call. So the caller's queue is
  // not empty for as long as any of it is unsent. `sealed()` must be empty.
  [[nodiscard]] ErrorCode seal(OutputQueue& plain);
  void seal_farewell();
  [[nodiscard]] OutputQueue& sealed();

  [[nodiscard]] bool is_established() const { return is_established_; }
  [[nodiscard]] bool holds_unread_bytes() const;
  // If so, waiting for the socket could miss it.
  [[nodiscard]] bool may_hold_input() const { return may_hold_input_; }

 private:
  struct Engine;

  [[nodiscard]] std::size_t record_size(std::size_t piece, std::size_t left) const;

  std::unique_ptr<Engine> engine_;
  std::size_t covered_ = 0;  // Of the caller's queue, by what is sealed.
  bool accepts_;
  bool is_in_run_ = false;  // The last record left some of the queue.
  bool is_established_ = false;
  bool may_hold_input_ = true;
};

}  // namespace mcring
