#include "control/secret_watcher.h"

#include <stdexcept>
#include <utility>

#include "base/log.h"

namespace mcring {

void SecretWatcher::follow(const PoolConfig& pool) {
  config_ = pool.security;
  heading_ = heading_of(pool);
  in_force_.reset();
  std::string problem = take_files();
  // Without any, the pool would be open to all.
  if (!std::exchange(has_started_, true) && !problem.empty()) throw std::runtime_error(heading_ + problem);
  watch_on(std::move(problem));
}

void SecretWatcher::watch_on(std::string problem) {
  const std::string before = std::exchange(problem_, std::move(problem));
  if (!problem_.empty() && problem_ != before)
    log::error(heading_ + "keeping the certificates and logins in use: " + problem_);
  if (problem_.empty() && in_force_ == SecretTexts{}) return;
  timer_.expires_after(std::chrono::seconds(1));
  timer_.async_wait([this](ErrorCode cancelled) {
    if (!cancelled) watch_on(take_files());
  });
}

std::string SecretWatcher::take_files() {
  const Result<SecretTexts> texts = read_secret_texts(config_);
  if (texts && in_force_ == *texts) return {};
  const auto secrets = texts ? make_secrets(config_, *texts) : std::unexpected(texts.error());
  if (!secrets) return secrets.error().message;
  access_.set_secrets(*secrets);
  if (std::exchange(in_force_, *texts))
    log::info(heading_ + "took the changed certificates and logins, for new connections");
  return {};
}

}  // namespace mcring
