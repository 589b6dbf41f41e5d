#include "net/tls_context.h"

#include <fmt/core.h>

#include <array>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/error.hpp>

#include "base/log.h"
#include "net/asio.h"

namespace mcring {
namespace {

namespace ssl = asio::ssl;

Result<TlsContext> make_context(ssl::context::method method, const TlsMaterial& material) {
  auto context = std::make_shared<ssl::context>(method);
  SSL_CTX_set_min_proto_version(context->native_handle(), TLS1_2_VERSION);
  context->set_options(SSL_OP_NO_RENEGOTIATION);
  // So that an intermediate can be the one that is believed.
  X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context->native_handle()), X509_V_FLAG_PARTIAL_CHAIN);
  // OpenSSL would ask the terminal.
  context->set_password_callback(
      [](std::size_t /*size*/, ssl::context::password_purpose /*purpose*/) { return std::string(); });
  ErrorCode error;
  const auto fault = [&](std::string_view setting, std::string_view remedy) {
    return failure(fmt::format("its {} cannot be used ({}); give {}", setting, error.message(), remedy));
  };
  if (!material.certificate.empty()) {
    if (context->use_certificate_chain(asio::buffer(material.certificate), error))
      return fault("certificate", "a PEM file with the certificate, and then its chain");
    if (X509_cmp_current_time(X509_get0_notAfter(SSL_CTX_get0_certificate(context->native_handle()))) < 0)
      log::warning("mcring's own TLS certificate has expired; renew it");
    if (!context->use_private_key(asio::buffer(material.key), ssl::context::pem, error) &&
        SSL_CTX_check_private_key(context->native_handle()) != 1) {
      error = {static_cast<int>(ERR_get_error()), asio::error::get_ssl_category()};
    }
    if (error) return fault("key", "the certificate's private key, as PEM without a passphrase");
  }
  if (!material.ca.empty() && context->add_certificate_authority(asio::buffer(material.ca), error))
    return fault(method == ssl::context::tls_server ? "client_ca" : "ca", "a PEM file of certificates");
  return context;
}

}  // namespace

Result<TlsContext> context_for_clients(const TlsMaterial& material) {
  Result<TlsContext> context = make_context(ssl::context::tls_server, material);
  if (!context) return context;
  if (!material.ca.empty()) (*context)->set_verify_mode(ssl::verify_peer | ssl::verify_fail_if_no_peer_cert);
  // Without one, a client that has a certificate cannot resume a session. Tickets need no cache.
  constexpr std::array<unsigned char, 1> session_context{'m'};
  SSL_CTX_set_session_id_context((*context)->native_handle(), session_context.data(), session_context.size());
  SSL_CTX_set_session_cache_mode((*context)->native_handle(), SSL_SESS_CACHE_OFF);
  return context;
}

Result<TlsContext> context_for_backends(const TlsMaterial& material, bool verify) {
  Result<TlsContext> context = make_context(ssl::context::tls_client, material);
  if (!context || !verify) return context;
  (*context)->set_verify_mode(ssl::verify_peer);
  if (material.ca.empty()) (*context)->set_default_verify_paths();
  return context;
}

}  // namespace mcring
