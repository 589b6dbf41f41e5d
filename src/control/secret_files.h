// Reads the certificates, keys and logins that a pool's settings point to.
#pragma once

#include <memory>
#include <string>

#include "base/result.h"
#include "config/config.h"
#include "net/access.h"

namespace mcring {

// What the files and variables hold at one moment.
struct SecretTexts {
  TlsMaterial tls;
  std::string auth;
  TlsMaterial backend_tls;
  std::string backend_auth;

  bool operator==(const SecretTexts&) const = default;
};

// Errors name the setting or the file, and never quote a secret.
Result<SecretTexts> read_secret_texts(const SecurityConfig& config);
Result<std::shared_ptr<const Secrets>> make_secrets(const SecurityConfig& config, const SecretTexts& texts);

// Whether those of every pool can be used.
Result<void> check_secrets(const Config& config);

}  // namespace mcring
