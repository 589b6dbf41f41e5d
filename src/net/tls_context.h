// What one side of TLS needs for all its connections: certificates, and whom to believe. Threads share it.
#pragma once

#include <memory>
#include <string>

#include "base/result.h"

namespace boost::asio::ssl {
class context;  // NOLINT(readability-identifier-naming): it is Asio's.
}

namespace mcring {

using TlsContext = std::shared_ptr<boost::asio::ssl::context>;

// The contents of PEM files. Each can be empty.
struct TlsMaterial {
  std::string certificate;
  std::string key;
  std::string ca;

  bool operator==(const TlsMaterial&) const = default;
};

// Errors name the setting that is at fault.
Result<TlsContext> context_for_clients(const TlsMaterial& material);
Result<TlsContext> context_for_backends(const TlsMaterial& material, bool verify);

}  // namespace mcring
