// A closed loop of memcached requests that checks every reply, on loopback only. It prints one line of JSON.
// Usage: load port=N [NAME=VALUE...], with the names of options.h.
#include <fcntl.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <sys/epoll.h>
#include <sys/un.h>
#include <unistd.h>

#include <charconv>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstring>
#include <deque>
#include <print>
#include <utility>

#include "requests.h"

namespace {

using Clock = std::chrono::steady_clock;

[[noreturn]] void fail(const char* why) {
  std::println(stderr, "load: {}", why);
  std::exit(1);
}

struct Request {
  Clock::time_point sent;
  size_t key;
  bool is_write;
  size_t hits = 0;
};

struct Connection {
  template <typename Address>
  void connect_to(int family, const Address& address) {
    fd = socket(family, SOCK_STREAM, 0);
    if (connect(fd, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) fail("cannot connect");
  }

  // Both are negative if it would block.
  [[nodiscard]] ssize_t send_some() const {
    const std::string_view rest = std::string_view(out).substr(written);
    return tls != nullptr ? SSL_write(tls, rest.data(), static_cast<int>(rest.size()))
                          : send(fd, rest.data(), rest.size(), 0);
  }
  [[nodiscard]] ssize_t receive_some(size_t room) {
    return tls != nullptr ? SSL_read(tls, &in[received], static_cast<int>(room))
                          : recv(fd, &in[received], room, 0);
  }

  int fd = -1;
  SSL* tls = nullptr;
  std::vector<char> in;
  size_t received = 0;
  std::string out;
  size_t written = 0;
  std::deque<Request> pending;
};

class Load {
 public:
  explicit Load(const Options& options)
      : o_(options), random_(o_.seed), requests_(o_, random_), conns_(o_.conns) {
    std::vector<double> weights(o_.keys);
    for (size_t i = 0; i < o_.keys; ++i) weights[i] = std::pow(i + 1, -o_.zipf);
    std::discrete_distribution<size_t> pick(weights.begin(), weights.end());
    std::bernoulli_distribution is_write(o_.sets);
    for (size_t i = 0; i < (o_.fill ? o_.keys : 1 << 19); ++i) {
      script_.push_back(o_.fill ? std::pair{i, true}
                                : std::pair{(o_.hottest + pick(random_)) % o_.keys, is_write(random_)});
    }
    for (auto& c : conns_) open(c);
  }

  void run() {
    const auto start = now_ = Clock::now();
    stop_ = start + std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(o_.seconds));
    for (auto& c : conns_) refill(c);
    std::array<epoll_event, 256> events{};
    while (awaited_ > latencies_.size()) {
      const int ready = epoll_wait(epoll_, events.data(), events.size(), 5000);
      if (ready == 0) fail("no reply for 5 s");
      for (size_t i = 0; std::cmp_less(i, ready); ++i) {
        auto& c = *static_cast<Connection*>(events[i].data.ptr);
        if ((events[i].events & EPOLLIN) != 0 && receive(c) && o_.reconnect && c.pending.empty()) open(c);
        refill(c);
      }
    }
    report(std::chrono::duration<double>(Clock::now() - start).count());
  }

 private:
  void open(Connection& c) const {
    SSL_free(std::exchange(c.tls, nullptr));
    if (c.fd >= 0) close(c.fd);
    if (o_.path.empty()) {
      c.connect_to(
          AF_INET,
          sockaddr_in{AF_INET, htons(static_cast<std::uint16_t>(o_.port)), {htonl(INADDR_LOOPBACK)}});
      const int on = 1;
      setsockopt(c.fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    } else {
      sockaddr_un address{AF_UNIX};
      o_.path.copy(address.sun_path, sizeof address.sun_path - 1);
      c.connect_to(AF_UNIX, address);
    }
    if (o_.tls) {
      c.tls = SSL_new(tls_);
      SSL_set_mode(c.tls, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
      if (SSL_set_fd(c.tls, c.fd) != 1 || SSL_connect(c.tls) != 1) fail("no handshake");
    }
    fcntl(c.fd, F_SETFL, O_NONBLOCK);
    c.in.resize(std::max<size_t>(32768, 4 * o_.value));
    epoll_event event{EPOLLIN | EPOLLOUT | EPOLLET, {&c}};
    epoll_ctl(epoll_, EPOLL_CTL_ADD, c.fd, &event);
  }

  void refill(Connection& c) {
    while (c.pending.size() < o_.depth && (o_.fill ? issued_ < script_.size() : now_ < stop_) &&
           static_cast<double>(issued_) < o_.requests) {
      const auto [key, is_write] = script_[issued_++ % script_.size()];
      if (o_.fill && o_.write == "incr") {
        requests_.add_counter(c.out, key);
        await(c, key, true);
      }
      is_write ? requests_.add_write(c.out, key) : requests_.add_read(c.out, key);
      if (!is_write || !requests_.writes_are_silent()) await(c, key, is_write);
    }
    while (c.written < c.out.size()) {
      const ssize_t sent = c.send_some();
      if (sent < 0) return;
      c.written += static_cast<size_t>(sent);
    }
    c.out.clear();
    c.written = 0;
  }

  void await(Connection& c, size_t key, bool is_write) {
    c.pending.push_back({now_, key, is_write});
    ++awaited_;
  }

  // Returns whether anything came.
  bool receive(Connection& c) {
    for (bool came = false;; came = true) {
      const size_t room = c.in.size() - c.received;
      const ssize_t got = c.receive_some(room);
      if (got == 0) fail("connection closed");
      if (got < 0) return came;
      now_ = Clock::now();
      std::string_view rest(c.in.data(), c.received + static_cast<size_t>(got));
      while (const size_t used = o_.binary ? consume_packet(c, rest) : consume(c, rest))
        rest.remove_prefix(used);
      std::memmove(c.in.data(), rest.data(), c.received = rest.size());
      if (std::cmp_less(got, room) && !o_.tls) return true;
    }
  }

  // Takes one reply line and its data block; 0 while they are incomplete.
  size_t consume(Connection& c, std::string_view bytes) {
    const size_t end = bytes.find('\n');
    if (end == std::string_view::npos) return 0;
    if (c.pending.empty()) fail("a reply that nothing asked for");
    const auto line = bytes.substr(0, end - 1);
    auto& request = c.pending.front();
    size_t used = end + 1;
    const bool classic_hit = line.starts_with("VALUE ");
    if (classic_hit || line.starts_with("VA ")) {
      size_t size = 0;
      const auto to_size = has_tokens_ && classic_hit ? line.substr(0, line.rfind(' ')) : line;
      std::from_chars(line.data() + (classic_hit ? to_size.rfind(' ') + 1 : 3), line.end(), size);
      if (bytes.size() < used + size + 2) return 0;
      check_value(request, bytes.substr(used, size));
      used += size + 2;
      if (classic_hit) return used;
    } else if (request.is_write ? !requests_.fits_write(line) : line != "END" && line != "EN") {
      ++errors_;
    }
    finish_request(c);
    return used;
  }

  size_t consume_packet(Connection& c, std::string_view bytes) {
    Header header{};
    if (bytes.copy(reinterpret_cast<char*>(&header), sizeof header) < sizeof header) return 0;
    const size_t used = sizeof header + ntohl(header.body_size);
    if (bytes.size() < used) return 0;
    if (c.pending.empty()) fail("a reply that nothing asked for");
    Request& request = c.pending.front();
    if (request.is_write ? !requests_.fits_write(ntohs(header.status)) : ntohs(header.status) > 1) ++errors_;
    if (!request.is_write && header.status == 0 && header.opcode != Header::noop)
      check_value(request,
                  bytes.substr(0, used).substr(sizeof header + header.extras_size + ntohs(header.key_size)));
    if (header.opcode != Header::getkq) finish_request(c);
    return used;
  }

  void check_value(Request& request, std::string_view value) {
    size_t stamp = o_.keys;
    std::from_chars(value.begin(), value.end(), stamp);
    if (o_.misses || value.size() != o_.value || stamp >= o_.keys ||
        (stamp + o_.keys - request.key) % o_.keys >= o_.multi)
      ++wrong_;
    ++request.hits;
  }

  void finish_request(Connection& c) {
    const Request& request = c.pending.front();
    if (!request.is_write && !o_.misses) misses_ += o_.multi - request.hits;
    latencies_.push_back(std::chrono::duration<float, std::micro>(now_ - request.sent).count());
    c.pending.pop_front();
  }

  void report(double seconds) {
    const auto percentile = [&](double p) {
      const auto nth = latencies_.begin() + static_cast<long>(p * static_cast<double>(latencies_.size() - 1));
      std::nth_element(latencies_.begin(), nth, latencies_.end());
      return *nth;
    };
    const float p50 = percentile(0.5), p99 = percentile(0.99);
    std::println(
        R"({{"requests":{},"seconds":{:.4f},"p50_us":{:.1f},"p99_us":{:.1f},"misses":{},"errors":{},"wrong":{}}})",
        issued_, seconds, p50, p99, misses_, errors_, wrong_);
  }

  const Options& o_;
  std::mt19937_64 random_;
  Requests requests_;
  bool has_tokens_ = o_.read == "gets";
  std::vector<Connection> conns_;
  std::vector<std::pair<size_t, bool>> script_;
  std::vector<float> latencies_;
  int epoll_ = epoll_create1(0);
  SSL_CTX* tls_ = o_.tls ? SSL_CTX_new(TLS_client_method()) : nullptr;
  Clock::time_point now_, stop_;
  size_t issued_ = 0, awaited_ = 0;
  size_t misses_ = 0, errors_ = 0, wrong_ = 0;
};

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): one that escapes names a bad option.
int main(int count, char** arguments) {
  std::signal(SIGPIPE, SIG_IGN);
  const Options options(count, arguments);
  Load(options).run();
}
