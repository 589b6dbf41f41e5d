// What it takes to connect to the backends of one pool, and to let its clients in. All threads share one.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "net/tls_context.h"
#include "net/trust.h"
#include "protocol/logins.h"

namespace mcring {

// Each is null or empty if it is not in use.
struct Secrets {
  TlsContext for_clients;
  Logins users;
  TlsContext for_backends;
  std::string server_name;  // That every backend's certificate must have.
  std::optional<Login> backend_login;
};

class Access {
 public:
  Trust trust;

  // A connection keeps those that it began with.
  [[nodiscard]] std::shared_ptr<const Secrets> secrets() const {
    const std::scoped_lock lock(mutex_);
    return secrets_;
  }

  void set_secrets(std::shared_ptr<const Secrets> secrets) {
    const std::scoped_lock lock(mutex_);
    secrets_ = std::move(secrets);
  }

  // The name that led to an address, or else the address itself.
  [[nodiscard]] std::string host_name_of(const Address& address) const {
    const std::scoped_lock lock(mutex_);
    const auto known = host_names_.find(address);
    return known == host_names_.end() ? address.host : known->second;
  }

  // Those in `sure` replace what it knew of their addresses, and those in `guessed` do not.
  void add_host_names(std::map<Address, std::string> sure, std::map<Address, std::string> guessed = {}) {
    const std::scoped_lock lock(mutex_);
    sure.merge(host_names_);
    sure.merge(guessed);
    host_names_ = std::move(sure);
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Secrets> secrets_ = std::make_shared<const Secrets>();
  std::map<Address, std::string> host_names_;
};

}  // namespace mcring
