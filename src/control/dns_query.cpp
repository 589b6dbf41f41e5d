#include "control/dns_query.h"

#include <arpa/nameser.h>
#include <fmt/format.h>

#include <algorithm>
#include <boost/asio/post.hpp>
#include <utility>

#include "net/endpoints.h"

namespace mcring {
namespace {

// Each try waits twice as long as the one before, which makes 7 s for each server.
constexpr int first_timeout_ms = 1000;
constexpr int tries = 3;
// Consul cuts its answer to the size that it is offered, and by default does not say so.
constexpr int largest_datagram = 4096;

}  // namespace

DnsQuery::~DnsQuery() {
  done_ = nullptr;
  if (channel_ != nullptr) ares_destroy(channel_);
}

void DnsQuery::start(const Question& question, const std::vector<Address>& nameservers,
                     const std::vector<Address>& known) {
  if (const int status = open_channel(nameservers); status != ARES_SUCCESS) return finish(status);
  name_ = question.name;
  if (question.type == Question::Type::srv) {
    ares_search(channel_, question.name.c_str(), ns_c_in, ns_t_srv, on_services, this);
  } else {
    for (const Address& address : known) missing_families_.insert(address.is_ipv6() ? AF_INET6 : AF_INET);
    ask_addresses(AF_UNSPEC);
  }
  await_events();
}

void DnsQuery::ask_addresses(int family) {
  const ares_addrinfo_hints hints{.ai_flags = ARES_AI_NOSORT, .ai_family = family};
  ares_getaddrinfo(channel_, name_.c_str(), nullptr, &hints, on_addresses, this);
}

int DnsQuery::open_channel(const std::vector<Address>& nameservers) {
  ares_options options{};
  options.flags = ARES_FLAG_EDNS;
  options.ednspsz = largest_datagram;
  options.timeout = first_timeout_ms;
  options.tries = tries;
  options.sock_state_cb = on_socket_state;
  options.sock_state_cb_data = this;
  const int status = ares_init_options(
      &channel_, &options,
      ARES_OPT_FLAGS | ARES_OPT_EDNSPSZ | ARES_OPT_TIMEOUTMS | ARES_OPT_TRIES | ARES_OPT_SOCK_STATE_CB);
  if (status != ARES_SUCCESS || nameservers.empty()) return status;
  std::vector<std::string> servers(nameservers.size());
  std::ranges::transform(nameservers, servers.begin(), &Address::to_string);
  return ares_set_servers_ports_csv(channel_, fmt::to_string(fmt::join(servers, ",")).c_str());
}

void DnsQuery::on_socket_state(void* query, int socket, int readable, int writable) {
  DnsQuery& self = *static_cast<DnsQuery*>(query);
  auto watch = self.watches_.find(socket);
  if (watch == self.watches_.end()) {
    watch = self.watches_.emplace(socket, Watch{Descriptor(self.timer_.get_executor())}).first;
    ErrorCode ignored;  // The lookup then times out.
    watch->second.descriptor.assign(socket, ignored);
  }
  watch->second.wants_to_write = writable != 0;
  if (readable != 0 || writable != 0) return;
  watch->second.descriptor.release();
  self.watches_.erase(watch);
}

auto DnsQuery::process(int readable, int writable) {
  return [query = weak_from_this(), readable, writable](ErrorCode cancelled) {
    const std::shared_ptr<DnsQuery> self = query.lock();
    if (cancelled || !self) return;
    ares_process_fd(self->channel_, readable, writable);
    self->await_events();
  };
}

void DnsQuery::await_events() {
  timeval wait{};
  if (!done_ || ares_timeout(channel_, nullptr, &wait) == nullptr) return;
  timer_.expires_after(std::chrono::seconds(wait.tv_sec) + std::chrono::microseconds(wait.tv_usec));
  timer_.async_wait(process(ARES_SOCKET_BAD, ARES_SOCKET_BAD));
  for (auto& [socket, watch] : watches_) {
    ErrorCode ignored;
    watch.descriptor.cancel(ignored);
    watch.descriptor.async_wait(Descriptor::wait_read, process(socket, ARES_SOCKET_BAD));
    if (watch.wants_to_write)
      watch.descriptor.async_wait(Descriptor::wait_write, process(ARES_SOCKET_BAD, socket));
  }
}

// c-ares calls it a success if only one of A and AAAA fails. So a family that has gone is asked for by
// itself.
void DnsQuery::on_addresses(void* query, int status, int /*timeouts*/, ares_addrinfo* result) {
  DnsQuery& self = *static_cast<DnsQuery*>(query);
  for (const auto* node = result != nullptr ? result->nodes : nullptr; node != nullptr;
       node = node->ai_next) {
    self.found_.records.push_back({Address::Kind::ip, ip_of(Endpoint(node->ai_addr, node->ai_addrlen))});
    self.found_.ttl = std::min(self.found_.ttl, std::chrono::seconds(node->ai_ttl));
    self.missing_families_.erase(node->ai_family);
  }
  if (result != nullptr) ares_freeaddrinfo(result);
  if (status != ARES_SUCCESS || self.missing_families_.empty()) return self.finish(status);
  self.ask_addresses(self.missing_families_.extract(self.missing_families_.begin()).value());
}

// Priorities and weights are left out: Kubernetes changes every weight whenever a pod comes or goes.
void DnsQuery::on_services(void* query, int status, int /*timeouts*/, unsigned char* reply, int size) {
  ares_srv_reply* first = nullptr;
  if (status == ARES_SUCCESS) status = ares_parse_srv_reply(reply, size, &first);
  DnsQuery& self = *static_cast<DnsQuery*>(query);
  for (const ares_srv_reply* record = first; record != nullptr; record = record->next) {
    const Result<Address> target = parse_address(fmt::format("{}:{}", record->host, record->port), 0);
    if (target && target->kind != Address::Kind::unix_path) self.found_.records.push_back(*target);
  }
  ares_free_data(first);
  self.finish(status);
}

void DnsQuery::finish(int status) {
  if (!done_) return;
  Finding finding = std::move(found_);
  if (status != ARES_SUCCESS && status != ARES_ENODATA && status != ARES_ENOTFOUND) {
    finding = {.error = status == ARES_ECONNREFUSED ? "each nameserver is down, fails or refuses"
                                                    : ares_strerror(status)};
  } else if (finding.records.empty()) {
    finding = {.error = "there are no such records", .is_denial = true};
  }
  asio::post(timer_.get_executor(),
             [query = weak_from_this(), done = std::exchange(done_, nullptr), finding = std::move(finding)] {
               if (!query.expired()) done(finding);
             });
}

}  // namespace mcring
