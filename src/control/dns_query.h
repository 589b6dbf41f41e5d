// One lookup, through c-ares. It has a channel of its own, so it reads /etc/resolv.conf afresh and
// waits for no other. Destroying it cancels it.
#pragma once

#include <ares.h>

#include <boost/asio/posix/basic_stream_descriptor.hpp>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "discovery/question.h"
#include "net/asio.h"

namespace mcring {

class DnsQuery : public std::enable_shared_from_this<DnsQuery> {
 public:
  using Done = std::function<void(Finding)>;

  DnsQuery(asio::io_context& io, Done done) : done_(std::move(done)), timer_(io) {}
  DnsQuery(const DnsQuery&) = delete;
  DnsQuery& operator=(const DnsQuery&) = delete;
  ~DnsQuery();

  // `done` is never called from within. Without `nameservers` it uses those of the system.
  // `known` holds the records of the answer before.
  void start(const Question& question, const std::vector<Address>& nameservers,
             const std::vector<Address>& known);

 private:
  using Descriptor = asio::posix::basic_stream_descriptor<Executor>;

  struct Watch {
    Descriptor descriptor;  // c-ares owns it.
    bool wants_to_write = false;
  };

  static void on_socket_state(void* query, int socket, int readable, int writable);
  static void on_addresses(void* query, int status, int timeouts, ares_addrinfo* result);
  static void on_services(void* query, int status, int timeouts, unsigned char* reply, int size);

  [[nodiscard]] int open_channel(const std::vector<Address>& nameservers);
  void ask_addresses(int family);
  void await_events();
  [[nodiscard]] auto process(int readable, int writable);
  void finish(int status);

  Done done_;
  std::string name_;
  std::set<int> missing_families_;  // That it had before.
  Finding found_{.ttl = std::chrono::seconds::max()};
  Timer timer_;
  std::map<int, Watch> watches_;
  ares_channel channel_ = nullptr;
};

}  // namespace mcring
