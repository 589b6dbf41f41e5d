// One lookup, through c-ares. It has a channel of its own, so it reads /etc/resolv.conf afresh and
// waits for no other. Destroying it cancels it.
#pragma once

#include <ares.h>

#include <boost/asio/posix/basic_stream_descriptor.hpp>
#include <functional>
#include <map>
#include <memory>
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
  void start(const Question& question, const std::vector<Address>& nameservers);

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
  void await_events();
  [[nodiscard]] auto process(int readable, int writable);
  void finish(int status, Finding finding);

  Done done_;
  Timer timer_;
  std::map<int, Watch> watches_;
  ares_channel channel_ = nullptr;
};

}  // namespace mcring
