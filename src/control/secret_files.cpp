#include "control/secret_files.h"

#include <cstdlib>
#include <filesystem>

#include "base/file.h"
#include "base/printable.h"

namespace mcring {
namespace {

class SecretReader {
 public:
  [[nodiscard]] TlsMaterial read(const std::optional<TlsConfig>& tls) {
    return tls ? TlsMaterial{read_secret(tls->certificate), read_secret(tls->key), read_secret(tls->ca)}
               : TlsMaterial{};
  }

  [[nodiscard]] std::string read(const std::optional<LoginSource>& source) {
    if (!source || source->variable.empty()) return source ? read_secret(source->file) : "";
    const char* const text = std::getenv(source->variable.c_str());
    if (text == nullptr)
      error = Error{"the variable " + quote(source->variable) + " is not set; set it to USER:PASSWORD"};
    return text == nullptr ? "" : text;
  }

  std::optional<Error> error;

 private:
  // An empty file must not pass for a setting that was left out.
  std::string read_secret(const std::string& path) {
    if (path.empty()) return {};
    std::error_code ignored;
    const Result<std::string> text =
        std::filesystem::is_other(path, ignored)
            ? failure(path + ": it is read each second, so it cannot be a pipe or device; use a file")
            : read_file(path);
    if (!text || text->empty())
      error = text ? Error{path + ": the file is empty; check that it is the right one"} : text.error();
    return text.value_or("");
  }
};

}  // namespace

Result<SecretTexts> read_secret_texts(const SecurityConfig& config) {
  SecretReader reader;
  SecretTexts texts{reader.read(config.tls), reader.read(config.auth), reader.read(config.backend_tls),
                    reader.read(config.backend_auth)};
  if (reader.error) return std::unexpected(*reader.error);
  return texts;
}

Result<std::shared_ptr<const Secrets>> make_secrets(const SecurityConfig& config, const SecretTexts& texts) {
  Secrets secrets;
  if (config.tls) {
    const Result<TlsContext> context = context_for_clients(texts.tls);
    if (!context) return failure("tls: " + context.error().message);
    secrets.for_clients = *context;
  }
  if (config.backend_tls) {
    const Result<TlsContext> context = context_for_backends(texts.backend_tls, config.backend_tls->verify);
    if (!context) return failure("backend_tls: " + context.error().message);
    secrets.for_backends = *context;
    secrets.server_name = config.backend_tls->server_name;
  }
  if (config.auth) {
    const Result<Logins> users = parse_logins(texts.auth);
    if (!users) return failure("auth: " + users.error().message);
    secrets.users = *users;
  }
  if (config.backend_auth) {
    const Result<Logins> logins = parse_logins(texts.backend_auth);
    if (!logins) return failure("backend_auth: " + logins.error().message);
    secrets.backend_login = logins->front();
  }
  return std::make_shared<const Secrets>(std::move(secrets));
}

Result<void> check_secrets(const Config& config) {
  for (const PoolConfig& pool : config.pools) {
    const Result<SecretTexts> texts = read_secret_texts(pool.security);
    const auto secrets = texts ? make_secrets(pool.security, *texts) : std::unexpected(texts.error());
    if (!secrets) return failure(heading_of(pool) + secrets.error().message);
  }
  return {};
}

}  // namespace mcring
