// Keeps looking up the names of a file, and says which ring it stands for. It stays on the control thread.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "config/config.h"
#include "discovery/name_book.h"
#include "net/access.h"
#include "net/asio.h"

namespace mcring {

class DnsQuery;

class Membership {
 public:
  static constexpr std::size_t max_queries = 32;

  // `publish` is given the pool with DNS followed: once for each file, and whenever that changes its ring.
  // `access` learns of its backends first.
  Membership(asio::io_context& io, Access& access,
             std::function<void(const PoolConfig&, bool follows_dns)> publish)
      : io_(io), access_(access), publish_(std::move(publish)), timer_(io) {}

  // It publishes from within, unless it first waits a moment for names that are new.
  void follow(const PoolConfig& file, const DnsConfig& dns);

  [[nodiscard]] bool has_published() const { return published_.has_value(); }  // For the latest file.
  [[nodiscard]] bool is_settled() const { return !is_outdated_; }
  [[nodiscard]] const NameBook& book() const { return book_; }
  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  void run();
  void ask(const Question& question, TimePoint now);
  void note(const Question& question, Finding finding);
  void revise();

  asio::io_context& io_;
  Access& access_;
  std::function<void(const PoolConfig&, bool follows_dns)> publish_;
  PoolConfig file_;
  std::vector<Address> nameservers_;
  NameBook book_;
  std::map<Question, std::shared_ptr<DnsQuery>> queries_;
  std::optional<RingConfig> published_;
  std::string problem_;
  bool is_outdated_ = false;
  TimePoint patience_ends_ = long_ago;  // For new names.
  TimePoint revises_at_ = long_ago;     // At the earliest.
  Timer timer_;
};

}  // namespace mcring
