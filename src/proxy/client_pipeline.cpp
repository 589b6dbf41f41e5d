#include "proxy/client_pipeline.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/log.h"
#include "board/keys.h"
#include "protocol/text_replies.h"

namespace mcring {

ClientPipeline::ClientPipeline(const Entrance& entrance, unsigned lane, std::function<void()> wake,
                               std::unique_ptr<Gate> gate)
    : prefixes_(entrance.prefixes), wake_(std::move(wake)), gate_(std::move(gate)), lane_(lane) {
  for (Router* const router : entrance.routers) legs_.emplace_back(*router);
}

[[gnu::flatten]] void ClientPipeline::dispatch(InputBuffer& input, TimePoint now) {
  awaits_memory_ = false;
  starved_ = input.empty() && shed_count_ == 0 && hold_ == Hold::none && !quit_;
  // With several pools, a request waits only for its own.
  if (!starved_ && (legs_.size() > 1 || legs_.front().open(now))) {
    if (shed_count_ > 0) {
      resend_shed(now);
    } else {
      if (hold_ == Hold::parked) send_parked(now);
      parse_input(input, now);
    }
    for (Leg& leg : legs_) leg.close();
  }
  if (starved_ && !queue_.empty()) queue_.back()->ends_burst = true;
}

// As in memcached, the first byte settles it.
[[gnu::noinline]] void ClientPipeline::choose_dialect(std::string_view input) {
  dialect_ = input.starts_with(binary::request_magic) ? Dialect::binary : Dialect::text;
  quit_ = quit_ || input.starts_with("\x16\x03");
  if (!quit_) return;
  log::warning("refused a client that speaks TLS; set 'tls' to serve it");
  wake_();
}

void ClientPipeline::parse_input(InputBuffer& input, TimePoint now) {
  if (dialect_ == Dialect::unknown) choose_dialect(input.view());
  if (dialect_ == Dialect::binary) return parse_binary(input, now);
  parse_requests(text_parser_, input, now);
}

[[gnu::noinline, gnu::flatten]] void ClientPipeline::parse_binary(InputBuffer& input, TimePoint now) {
  parse_requests(binary_parser_, input, now);
}

template <typename Parser>
void ClientPipeline::parse_requests(Parser& parser, InputBuffer& input, TimePoint now) {
  Limits in_force = limits();
  RequestStorage storage;
  Request request;
  const ClientWindow::Quota quota = Memory::is_tight() ? ClientWindow::tight : ClientWindow::usual;
  home().recent_keys().start_run();
  while (!quit_ && !starved_ && may_start(quota)) {
    if (legs_.size() == 1 && !text_parser_.keys_left(input.view()).empty() && !is_locked_out()) {
      start_keys(input, quota, now);
      continue;
    }
    const Parsed parsed = parser.next(input.view(), in_force, storage, request);
    if (parsed.complete && (is_locked_out() || request.traits.command == Command::log_in)) [[unlikely]] {
      screen(request, storage);
      in_force = limits();
    }
    if (parsed.complete) start(request, input, now);
    input.consume(parsed.consumed);
    if (!parsed.complete && parsed.consumed == 0) {
      input.expect(parsed.expected);
      starved_ = true;
    }
  }
}

// Finding a key's backend is a long chain of steps that wait for each other. So the keys of a multi-get take
// each step together, and their waits overlap.
[[gnu::noinline, gnu::flatten]] void ClientPipeline::start_keys(InputBuffer& input,
                                                                const ClientWindow::Quota& quota,
                                                                TimePoint now) {
  constexpr std::size_t together = 16;
  const Topology& topology = *legs_.front().view().topology;
  std::array<std::string_view, together> keys;
  std::array<Position, together> positions;
  std::array<Spot, together> spots;
  std::size_t count = 0;
  for (std::string_view rest = text_parser_.keys_left(input.view()); !rest.empty() && count < together;
       ++count) {
    keys[count] = take_word(rest);
    positions[count] = topology.position(keys[count]);
  }
  for (std::size_t index = 0; index < count; ++index) spots[index] = topology.spot(positions[index]);
  Request request;
  for (std::size_t index = 0; index < count; ++index) {
    const Parsed parsed = text_parser_.next_key(input.view(), keys[index], request);
    start(request, input, now, &spots[index]);
    input.consume(parsed.consumed);
    if (!may_start(quota)) return;
  }
}

Limits ClientPipeline::limits() const {
  if (is_locked_out()) return Gate::limits;
  return {.value_size = home().view()->topology->settings().max_value_size};
}

[[gnu::noinline]] void ClientPipeline::screen(Request& request, RequestStorage& storage) {
  if (gate_) return gate_->screen(request, storage);
  storage.envelope.status = binary::Status::unknown_command;
  request = {.envelope = request.envelope};
}

void ClientPipeline::start(const Request& request, const InputBuffer& input, TimePoint now,
                           const Spot* spot) {
  Exchange& exchange = Exchange::create(request, this);
  queue_.push(exchange);
  if (!names_key(request.traits.command)) [[unlikely]] {
    if (!is_broadcast(request.traits.command)) return answer(exchange);
    park(exchange, {});
    return send_parked(now);
  }
  if (keys::is_reserved(request.key)) [[unlikely]]
    return finish_without_backend(exchange, key_is_reserved);
  exchange.started = Stamp(now);
  exchange.leg = prefixes_.pool_of(request.key);
  if (!legs_[exchange.leg].open(now)) [[unlikely]]
    return park(exchange, input.lend(request.data));
  route(exchange, input.lend(request.data), spot);
}

[[gnu::noinline]] void ClientPipeline::answer(Exchange& exchange) {
  quit_ = exchange.traits.command == Command::close;
  const bool is_refusal = exchange.has_envelope() ? exchange.envelope().status != binary::Status::success
                                                  : exchange.line().contains("ERROR");
  finish(exchange, is_refusal ? Traffic::Outcome::error : Traffic::Outcome::done,
         Bytes::copy(exchange.line()));
}

[[gnu::noinline]] void ClientPipeline::park(Exchange& exchange, Payload payload) {
  exchange.state = Exchange::State::unsent;
  parked_data_ = payload.keep();
  hold_ = Hold::parked;
}

[[gnu::noinline]] void ClientPipeline::send_parked(TimePoint now) {
  Exchange& exchange = *queue_.back();
  const Command command = exchange.traits.command;
  const auto is_ready = [&](Leg& leg) {
    return (command != Command::flush_all || leg.is_idle()) && leg.open(now);
  };
  if (!(is_broadcast(command) ? std::ranges::all_of(legs_, is_ready) : is_ready(legs_[exchange.leg]))) return;
  hold_ = Hold::none;
  exchange.state = Exchange::State::sent;
  if (is_broadcast(command)) return broadcast(exchange);
  route(exchange, Payload::of(std::exchange(parked_data_, {})));
}

// `stats` has a part for each backend, and flush_all one for each pool.
void ClientPipeline::broadcast(Exchange& first) {
  const bool flushes = first.traits.command == Command::flush_all;
  for (std::size_t index = 0; index < legs_.size(); ++index) {
    const Leg& leg = legs_[index];
    const std::size_t parts = flushes ? 1 : leg.view().topology->nodes().size();
    for (NodeId node = 0; node < parts; ++node) {
      Exchange& part = index == 0 && node == 0 ? first : first.twin();
      if (&part != &first) queue_.push(part);
      part.leg = static_cast<std::uint8_t>(index);
      part.traits.last_part = index + 1 == legs_.size() && node + 1 == parts;
      on_sent(part,
              flushes ? send_flush(part) : leg.view().link(node, lane_).enqueue(part, {}, leg.deadline()));
    }
  }
}

Admission ClientPipeline::send_flush(Exchange& exchange) {
  const Leg& leg = legs_[exchange.leg];
  if (!leg.is_licensed()) return Admission::refused;
  hold_ = Hold::flushing;
  leg.router().send_flush(leg.view(), {&exchange, {}, leg.deadline()}, leg.opened_at());
  return Admission::queued;
}

void ClientPipeline::route(Exchange& exchange, Payload payload, const Spot* spot) {
  const Leg& leg = legs_[exchange.leg];
  const Admission admission = leg.is_licensed() ? leg.router().send(leg.view(), lane_, exchange, payload,
                                                                    leg.opened_at(), leg.deadline(), spot)
                                                : Admission::refused;
  exchange.is_repeat =
      fetches_value(exchange.traits.command) && home().recent_keys().repeats(exchange.position);
  on_sent(exchange, admission);
}

void ClientPipeline::on_sent(Exchange& exchange, Admission admission) {
  legs_[exchange.leg].on_sent();
  window_.on_sent(exchange, admission == Admission::congested);
  if (admission == Admission::refused) on_failure(exchange, Failure::backend_down);
  if (admission == Admission::answered) [[unlikely]]
    on_near_hit(exchange);
}

}  // namespace mcring
