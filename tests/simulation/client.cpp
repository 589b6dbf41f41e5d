#include "client.h"

#include <fmt/core.h>

#include <array>

#include "../unit/support/buffers.h"
#include "base/text.h"

namespace mcring::sim {
namespace {

using Effect = Operation::Effect;

// The value and the flags are both the number of the operation.
std::string storage(std::string_view verb, const Operation& operation, const std::string& tail = {}) {
  const std::string value = std::to_string(operation.id);
  const int life = operation.id % 2 == 0 ? 0 : 5000;
  return fmt::format("{} {} {} {} {}{}\r\n{}", verb, operation.key, value, life, value.size(), tail, value);
}

}  // namespace

Client::Client(const Thread& thread, Router& router, Workload& workload)
    : thread_(thread),
      workload_(workload),
      number_(++workload.clients),
      session_(thread, [this] { return run_session(); }),
      thought_(thread, [this] { return think(); }),
      entrance_{{&router}},
      pipeline_(entrance_, 0, [this] { wake(); }) {
  thought_.wake();
}

void Client::fill() {
  for (const std::string& key : workload_.cold_keys) send(Verb::set, key);
  for (const std::string& key : workload_.untouched_keys) send(Verb::set, key);
  for (const std::string& key : workload_.counters) {
    pending_.push_back({Verb::set, &workload_.history.begin(key, number_, Effect::stores)});
    send_line("set " + key + " 0 0 1\r\n0");
  }
}

void Client::read_everything() {
  for (const std::string& key : workload_.untouched_keys) send(Verb::get, key);
  for (const std::string& key : workload_.cold_keys) send(Verb::get, key);
  for (const std::string& key : workload_.hot_keys) send(Verb::get, key);
  for (const std::string& key : workload_.counters) send(Verb::incr, key);
}

TimePoint Client::think() {
  World& world = thread_.world;
  const bool goes_on = workload_.running && !leaving_ && idle();
  if (goes_on && workload_.has_favourite && world.one_in(2)) {
    do {
      send(world.one_in(8) ? Verb::set : (world.one_in(2) ? Verb::get : Verb::meta_get),
           workload_.hot_keys.front());
    } while (world.one_in(3));
  } else if (goes_on) {
    const std::string& key = world.pick(world.one_in(30) ? workload_.cold_keys : workload_.hot_keys);
    send_any(key);
    while (world.one_in(3)) send_any(world.one_in(2) ? key : world.pick(workload_.hot_keys));
  }
  return world.now() + world.up_to(workload_.longest_thought);
}

void Client::send_any(const std::string& key) {
  constexpr std::array verbs{Verb::get,      Verb::get,   Verb::get,   Verb::get, Verb::gets, Verb::gets,
                             Verb::meta_get, Verb::gat,   Verb::set,   Verb::set, Verb::add,  Verb::cas,
                             Verb::erase,    Verb::erase, Verb::touch, Verb::incr};
  World& world = thread_.world;
  const Verb verb = world.pick(verbs);
  if (workload_.flushes && world.one_in(1500)) return send(Verb::flush, "");
  if (verb == Verb::incr) return send(verb, world.pick(workload_.counters));
  if (verb != Verb::cas) return send(verb, key);
  if (!token_.key.empty()) send(verb, token_.key);
}

void Client::send(Verb verb, const std::string& key) {
  Effect effect = verb == Verb::erase || verb == Verb::flush ? Effect::erases : Effect::none;
  if (verb == Verb::set || verb == Verb::add || verb == Verb::cas) effect = Effect::stores;
  Operation& operation = workload_.history.begin(key, number_, effect);
  pending_.push_back({verb, &operation, token_, workload_.restarts});
  switch (verb) {
    case Verb::get: return send_line("get " + key);
    case Verb::gets: return send_line("gets " + key);
    case Verb::gat: return send_line("gat 0 " + key);
    case Verb::meta_get: return send_line("mg " + key + " v");
    case Verb::set: return send_line(storage("set", operation));
    case Verb::add: return send_line(storage("add", operation));
    case Verb::cas: return send_line(storage("cas", operation, " " + token_.digits));
    case Verb::erase: return send_line("delete " + key);
    case Verb::touch: return send_line("touch " + key + " 0");
    case Verb::incr: return send_line("incr " + key + " 1");
    case Verb::flush: return send_line("flush_all");
  }
}

void Client::send_line(const std::string& request) {
  thread_.world.trace(
      [&] { return fmt::format("{} begins {}: {}", thread_.name, pending_.back().operation->id, request); });
  test::feed(input_, request + "\r\n");
  wake();
}

TimePoint Client::run_session() {
  const std::string bytes = test::drain(pipeline_.collect());
  pipeline_.dispatch(input_, thread_.world.now());
  Reply reply;
  for (std::string_view rest = bytes; !rest.empty(); rest.remove_prefix(reply.bytes.size())) {
    if (parse_reply(rest, reply).status != ReplyStatus::complete)
      throw std::logic_error("not a reply: " + bytes);
    if (std::exchange(expecting_end_, reply.kind == ReplyKind::value)) continue;
    judge(pending_.at(0), reply);
    pending_.pop_front();
  }
  return never;
}

void Client::judge(const Pending& pending, const Reply& reply) {
  History& history = workload_.history;
  Operation& operation = *pending.operation;
  thread_.world.trace([&] { return fmt::format("{} ends {}: {}", thread_.name, operation.id, reply.bytes); });
  const ReplyKind kind = reply.kind;
  if (is_error(kind)) return history.fail(operation);
  if (kind == ReplyKind::value || kind == ReplyKind::meta_value) {
    judge_value(pending, reply);
  } else if (pending.verb == Verb::incr) {
    history.saw_count(operation, parse_number<std::uint64_t>(reply.line));
  } else if (pending.verb == Verb::cas && kind == ReplyKind::stored) {
    if (pending.compared.restarts == workload_.restarts) history.saw_value(operation, pending.compared.value);
  } else if (pending.verb != Verb::set && pending.verb != Verb::flush) {
    history.saw_presence(operation, kind == ReplyKind::not_stored || kind == ReplyKind::exists ||
                                        kind == ReplyKind::deleted || kind == ReplyKind::touched);
  }
  history.succeed(operation, operation.effect == Effect::erases || kind == ReplyKind::stored);
}

void Client::judge_value(const Pending& pending, const Reply& reply) {
  std::string_view data = reply.bytes.substr(reply.line.size() + crlf.size());
  data.remove_suffix(crlf.size());
  const std::uint64_t value = parse_number<std::uint64_t>(data).value();
  workload_.history.saw_value(*pending.operation, value);
  if (pending.operation->key.starts_with("untouched")) ++workload_.untouched_hits;
  if (reply.kind == ReplyKind::value &&
      !reply.line.starts_with(fmt::format("VALUE {} {} ", reply.key, data))) {
    thread_.world.fail("wrong flags: " + std::string(reply.line));
  }
  if (pending.verb == Verb::gets)
    token_ = {pending.operation->key, value, std::string(reply.line.substr(reply.line.rfind(' ') + 1)),
              pending.restarts};
}

}  // namespace mcring::sim
