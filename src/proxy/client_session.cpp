#include "proxy/client_session.h"

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "net/endpoints.h"

namespace mcring {
namespace {

// How long a finished reply waits for those of its burst, should another backend be slow.
constexpr auto longest_hold = std::chrono::milliseconds(10);
constexpr auto longest_handshake = std::chrono::seconds(10);
constexpr auto memory_poll = std::chrono::milliseconds(20);
constexpr auto usual_memory_wait = std::chrono::seconds(1);
constexpr auto longest_memory_wait = std::chrono::seconds(10);
constexpr std::size_t least_traffic = 16 * kib;  // In an interval, for a client to count as moving.
constexpr auto delivery_poll = std::chrono::milliseconds(50);
constexpr std::uint8_t max_delivery_polls = 100;

}  // namespace

ClientSession::ClientSession(Loop& loop, SessionHost& host, const Entrance& entrance, unsigned lane,
                             const Access* guard)
    : Stream(loop.io),
      loop_(loop),
      host_(host),
      pipeline_(entrance, lane, [this] { wake(); }, guard != nullptr ? gate_of(*guard) : nullptr) {}

std::unique_ptr<Gate> ClientSession::gate_of(const Access& guard) {
  return std::make_unique<Gate>([this, &guard](std::string_view user, std::string_view password) {
    const bool is_known = admits(guard.secrets()->users, user, password);
    if (!is_known) log_refusal("wrong user or password");
    return is_known;
  });
}

void ClientSession::log_refusal(std::string_view reason) const {
  const Endpoint from = peer();
  const bool has_ip = from.protocol().family() == AF_INET || from.protocol().family() == AF_INET6;
  log::warning("refused a client" + (has_ip ? " at " + ip_of(from) : "") + ": " + std::string(reason));
}

void ClientSession::start(Socket socket, std::unique_ptr<Tls> tls) {
  self_ = this;
  if (open(std::move(socket), std::move(tls))) return hang_up();
  await_input();
  if (is_shaking_hands()) wake_within(longest_handshake);
  if (host_.draining()) wake();
}

void ClientSession::on_input() {
  if (parting()) {
    input().consume(input().view().size());
    return await_input();
  }
  dispatch();
  if (host_.draining()) wake();
}

void ClientSession::on_input_end(ErrorCode error) {
  if (Tls::is_own(error)) log_refusal(Tls::explain(error));
  if (error != asio::error::eof || is_shaking_hands()) return hang_up();
  input_ended_ = true;
  wake();
}

void ClientSession::flush() {
  if (!is_open()) return;
  if (parting()) return part();
  if (is_shaking_hands() && (wake_by_ == never || host_.draining())) return hang_up();
  if (write_replies()) return hang_up();
  if (pipeline_.overflowed()) {
    log::warning("closed a client that left too many replies unread");
    return hang_up();
  }
  if (!pipeline_.wants_input() || pipeline_.has_shed() || awaits_memory_since_ != never) {
    dispatch();
    input().shrink();
  }
  report_load();
  if (has_ended()) part();
}

ErrorCode ClientSession::write_replies() {
  OutputQueue& output = pipeline_.collect();
  if (std::exchange(must_write_, false) || pipeline_.output_is_due()) {
    if (!is_shaking_hands()) wake_by_ = never;
    return write(output);
  }
  if (!output.empty()) wake_within(longest_hold);
  return {};
}

void ClientSession::wake_within(Duration time) {
  if (wake_by_ != never) return;
  wake_by_ = Clock::now() + time;
  loop_.deadlines.watch(*this, wake_by_);
}

void ClientSession::on_deadline() {
  wake_by_ = never;
  on_writable();
}

void ClientSession::on_writable() {
  must_write_ = true;
  wake();
}

void ClientSession::dispatch() {
  const TimePoint now = Clock::now();
  if (awaits_memory_since_ < now - longest_memory_wait) {
    log::warning("memory is short: refused a large request; raise max_memory");
    pipeline_.refuse_for_memory();
    awaits_memory_since_ = never;
    wake();
  }
  pipeline_.dispatch(input(), now);
  report_load();
  read_on(now);
}

void ClientSession::read_on(TimePoint now) {
  const bool reads = pipeline_.wants_input() && !input_ended_;
  const bool waits = reads && !input().reserve(awaits_memory_since_ < now - usual_memory_wait);
  awaits_memory_since_ = waits ? std::min(awaits_memory_since_, now) : never;
  if (reads && !waits) await_input();
  if (waits || pipeline_.awaits_memory()) {
    loop_.memory_wanted = true;
    wake_within(memory_poll);
  }
}

unsigned ClientSession::count_stall() {
  const bool is_its_turn =
      is_blocked() || (pipeline_.wants_input() && !input().empty() && awaits_memory_since_ == never);
  const bool stalls = take_traffic() < least_traffic && is_its_turn;
  return stalls_ = stalls ? static_cast<std::uint8_t>(std::min(stalls_ + 1, 100)) : 0;
}

void ClientSession::report_load() {
  loop_.load -= load_;
  load_ =
      is_blocked() ? 0 : static_cast<std::uint8_t>(std::min(pipeline_.unanswered(), Loop::max_client_load));
  loop_.load += load_;
}

bool ClientSession::has_ended() {
  if (!pipeline_.idle()) return false;
  return pipeline_.has_quit() || input_ended_ || (host_.draining() && input().empty() && !has_unread_bytes());
}

void ClientSession::part() {
  if (delivery_polls_ == 0) say_farewell();
  if (input_ended_ || has_delivered() || delivery_polls_ == max_delivery_polls) return hang_up();
  if (delivery_polls_++ == 0) end_output();
  await_input();
  wake_within(delivery_poll);
}

void ClientSession::hang_up() {
  const auto self = std::exchange(self_, nullptr);
  close();
  pipeline_.abandon();
  report_load();
  host_.on_closed(*this);
}

}  // namespace mcring
