#include "net/tls.h"

#include <boost/asio/ssl/error.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <utility>

namespace mcring {
namespace {

namespace ssl = asio::ssl;

constexpr std::size_t largest_record = 16 * kib;

// OpenSSL's own error says only that verification failed.
class VerdictCategory final : public boost::system::error_category {
 public:
  [[nodiscard]] const char* name() const noexcept override { return "x509"; }
  [[nodiscard]] std::string message(int verdict) const override {
    return std::string("its TLS certificate is refused: ") + X509_verify_cert_error_string(verdict);
  }
};

const VerdictCategory verdicts;

// memcached and many clients close without a word of TLS. Every message shows by itself whether it is whole.
ErrorCode with_plain_end(ErrorCode error) {
  return error == ssl::error::stream_truncated ? asio::error::eof : error;
}

}  // namespace

// What asio::ssl takes for a socket. Writing to it never blocks.
class TlsTransport {  // NOLINT(misc-use-internal-linkage): `Engine` holds one.
 public:
  using lowest_layer_type = TlsTransport;
  using executor_type = asio::system_executor;

  [[nodiscard]] TlsTransport& lowest_layer() { return *this; }
  [[nodiscard]] static executor_type get_executor() { return {}; }

  void read_from(Socket* socket) { socket_ = socket; }

  // After a short read the socket is empty, and asking again would only cost a system call.
  std::size_t read_some(const asio::mutable_buffer& room, ErrorCode& error) {
    error = asio::error::would_block;
    const std::size_t count = socket_ == nullptr ? 0 : socket_->read_some(room, error);
    if (count < room.size()) socket_ = nullptr;
    return count;
  }

  template <typename Buffers>
  std::size_t write_some(const Buffers& bytes, ErrorCode& error) {
    error = {};
    const std::size_t size = asio::buffer_size(bytes);
    return size == 0 ? 0 : asio::buffer_copy(asio::buffer(sealed.extend(size), size), bytes);
  }

  OutputQueue sealed;

 private:
  Socket* socket_ = nullptr;
};

struct Tls::Engine {
  explicit Engine(ssl::context& context) : stream(TlsTransport(), context) {}

  ssl::stream<TlsTransport> stream;
};

Tls::Tls(const TlsContext& context) : engine_(std::make_unique<Engine>(*context)), accepts_(true) {}

Tls::Tls(const TlsContext& context, const std::string& server_name)
    : engine_(std::make_unique<Engine>(*context)), accepts_(false) {
  SSL* const handle = engine_->stream.native_handle();
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(handle), server_name.c_str()) == 1) return;
  SSL_set1_host(handle, server_name.c_str());
  SSL_set_tlsext_host_name(handle, server_name.c_str());
}

Tls::~Tls() = default;

std::string Tls::explain(ErrorCode error) {
  if (error.category() != asio::error::get_ssl_category()) return error.message();
  const int reason = ERR_GET_REASON(static_cast<unsigned long>(error.value()));
  if (reason == SSL_R_WRONG_VERSION_NUMBER) return "it does not speak TLS";
  return (reason > SSL_AD_REASON_OFFSET ? "it refuses mcring's TLS: " : "TLS failed: ") + error.message();
}

bool Tls::is_own(ErrorCode error) {
  return error.category() == verdicts || error.category() == asio::error::get_ssl_category();
}

ErrorCode Tls::shake_hands(Socket& socket) {
  ErrorCode error;
  engine_->stream.next_layer().read_from(&socket);
  engine_->stream.handshake(accepts_ ? ssl::stream_base::server : ssl::stream_base::client, error);
  may_hold_input_ = is_established_ = !error;
  const SSL* const handle = engine_->stream.native_handle();
  const long verdict =
      SSL_get_verify_mode(handle) == SSL_VERIFY_NONE ? X509_V_OK : SSL_get_verify_result(handle);
  if (is_own(error) && verdict != X509_V_OK) return {static_cast<int>(verdict), verdicts};
  return with_plain_end(error);
}

std::size_t Tls::read(Socket& socket, std::span<char> room, ErrorCode& error) {
  engine_->stream.next_layer().read_from(&socket);
  std::size_t count = 0;
  while (!error && count < room.size())
    count += engine_->stream.read_some(asio::buffer(room.data() + count, room.size() - count), error);
  // A peer can draw alerts without end, and read none.
  if (sealed().size() > 16 * full_write) {
    error = asio::error::no_buffer_space;
    return 0;
  }
  may_hold_input_ = error != asio::error::would_block;
  // What came before an error goes first, and the next call meets the error again.
  error = count > 0 ? ErrorCode() : with_plain_end(error);
  return count;
}

ErrorCode Tls::seal(OutputQueue& plain) {
  plain.consume(std::exchange(covered_, 0));
  if (!is_established_) return {};
  engine_->stream.next_layer().read_from(nullptr);
  ErrorCode error;
  for (const Bytes& piece : plain.pieces()) {
    for (std::string_view rest = piece.view; !rest.empty();) {
      if (error || covered_ >= full_write) return error;
      const std::size_t size = record_size(rest.size(), plain.size() - covered_);
      const std::size_t count = engine_->stream.write_some(asio::buffer(rest, size), error);
      rest.remove_prefix(count);
      covered_ += count;
      is_in_run_ = covered_ < plain.size();
    }
  }
  return error;
}

// memcached 1.6.18 can read part of a record and then wait for its socket, for ever. So a run of several
// records ends in one of a single byte, which keeps the socket readable until all the rest is taken.
std::size_t Tls::record_size(std::size_t piece, std::size_t left) const {
  const bool ends_run = piece == left && (is_in_run_ || piece > largest_record);
  return !accepts_ && ends_run && piece > 1 ? piece - 1 : piece;
}

void Tls::seal_farewell() {
  ErrorCode ignored;
  engine_->stream.next_layer().read_from(nullptr);
  // Asio would go on to read the peer's, and fail on any request before it.
  SSL_set_shutdown(engine_->stream.native_handle(), SSL_RECEIVED_SHUTDOWN);
  if (is_established_) engine_->stream.shutdown(ignored);
}

bool Tls::holds_unread_bytes() const {
  const SSL* const handle = engine_->stream.native_handle();
  const bool is_in_record = std::string_view(SSL_rstate_string(handle)) == "RB";
  return is_in_record || SSL_has_pending(handle) != 0 || BIO_ctrl_pending(SSL_get_rbio(handle)) > 0;
}

OutputQueue& Tls::sealed() {
  return engine_->stream.next_layer().sealed;
}

}  // namespace mcring
