#include "protocol/binary_request.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <limits>

#include "protocol/pool_reply.h"
#include "ring/key_hash.h"

namespace mcring {
namespace {

using binary::Action;

constexpr std::size_t always_fits = 1023 * kib;  // In an item, by memcached's default limit.

template <typename Number>
Number number_at(std::string_view extras, std::size_t offset) {
  return boost::endian::endian_load<Number, sizeof(Number), boost::endian::order::big>(
      reinterpret_cast<const unsigned char*>(extras.data()) + offset);
}

// In text a later date would wrap, and lie in the past.
std::uint32_t expiry_at(std::string_view extras, std::size_t offset) {
  return std::min<std::uint32_t>(number_at<std::uint32_t>(extras, offset),
                                 std::numeric_limits<std::int32_t>::max());
}

// It has no early exit, so the compiler vectorises it.
bool may_break_line(std::string_view key) {
  std::uint8_t lowest = std::numeric_limits<std::uint8_t>::max();
  for (const char letter : key) lowest = std::min(lowest, static_cast<std::uint8_t>(letter));
  return lowest <= ' ';
}

}  // namespace

// It starts as the key does, so that prefixes and most hash tags still work.
std::string_view spell_unnameable(std::string_view key, KeyStorage& storage) {
  constexpr std::size_t kept = 180;
  char* const end = std::transform(key.begin(), key.begin() + std::min(kept, key.size()), storage.data(),
                                   [](char letter) { return may_break_line({&letter, 1}) ? '_' : letter; });
  const auto [first, second] = digest(key);
  return {storage.data(), fmt::format_to(end, "~{:016x}{:016x}", first, second)};
}

BinaryRequest::BinaryRequest(const binary::Header& header, RequestStorage& storage, Request& out)
    : token_(header.token), storage_(storage), out_(out) {
  storage.envelope = {header.opaque, header.opcode, binary::Status::success, 0};
  out = {.envelope = {reinterpret_cast<const char*>(&storage.envelope), sizeof storage.envelope}};
}

void BinaryRequest::translate(std::string_view extras, std::string_view key, std::string_view value) {
  if (storage_.envelope.operation().names_item()) take_key(key);
  switch (action()) {
    case Action::get:
    case Action::gat:
    case Action::touch: return fetch(extras);
    case Action::erase: start_meta(Command::meta_delete, "md"); return finish_meta();
    case Action::incr:
    case Action::decr: return count(extras);
    case Action::flush:
    case Action::stat: return broadcast(extras, key);
    case Action::noop: return answer(binary::Status::success);
    case Action::version: return answer(binary::Status::success, memcached_version);
    case Action::quit: out_.traits.command = Command::close; return;
    case Action::list_mechanisms:
    case Action::log_in: out_ = {{.command = Command::log_in}, key, {}, value, out_.envelope}; return;
    default: return store(extras, value);
  }
}

void BinaryRequest::answer(binary::Status status, std::string_view body) {
  storage_.envelope.status = status;
  out_ = {.traits = {.command = Command::answer}, .line = body, .envelope = out_.envelope};
}

Parsed BinaryRequest::hang_up(binary::Status status) {
  answer(status);
  out_.traits.command = Command::close;
  return {.complete = true};
}

[[gnu::noinline]] Parsed BinaryRequest::erase_silently(std::string_view key) {
  token_ = 0;
  take_key(key);
  start_meta(Command::meta_delete, "md");
  finish_meta();
  out_.traits.silence = Silence::noreply;
  out_.envelope = {};
  return {.complete = true};
}

void BinaryRequest::take_key(std::string_view key) {
  out_.key = key;
  if (!may_break_line(key)) [[likely]]
    return;
  base64_ = needs_base64(key);
  if (can_be_named(key)) return;
  base64_ = false;
  out_.key = spell_unnameable(key, storage_.key);
  storage_.envelope.key_size = static_cast<std::uint8_t>(key.copy(storage_.client_key.data(), key.size()));
  out_.envelope = {out_.envelope.data(), sizeof storage_.envelope + key.size()};
}

void BinaryRequest::start_meta(Command command, std::string_view verb) {
  out_.traits.command = command;
  storage_.line.start(verb);
  if (!base64_) [[likely]]
    return storage_.line.add(out_.key);
  storage_.line.add(encode_base64_key(out_.key));
  out_.traits.multiline_key = out_.key.contains('\n');
}

void BinaryRequest::add_flag(char letter, std::uint64_t number) {
  storage_.line.add({&letter, 1});
  storage_.line.append(fmt::format_int(number).c_str());
}

// The key is echoed last, so that the reply's other flags can be read without knowing how it is spelt.
void BinaryRequest::finish_meta() {
  RequestTraits& traits = out_.traits;
  traits.gives_token = token_ != 0 && traits.command != Command::meta_get;
  traits.wants_token = traits.command != Command::meta_delete;
  if (traits.gives_token) add_flag('C', token_);
  if (traits.wants_token) storage_.line.add("c");
  if (base64_) storage_.line.add("b");
  if (traits.command == Command::meta_get || traits.command == Command::meta_arithmetic) {
    traits.key_echo = KeyEcho::asked;
    storage_.line.add("k");
  }
  if (out_.key.ends_with('\r')) storage_.line.append(" ");  // It must not pass for the end of the line.
  out_.line = storage_.line.finish();
}

void BinaryRequest::fetch(std::string_view extras) {
  RequestTraits& traits = out_.traits;
  traits.repeatable = action() == Action::get;
  // These go to a backend together with the other gets, on one line.
  if (action() != Action::touch && !base64_) {
    traits.command = traits.repeatable ? Command::gets : Command::gats;
    traits.wants_token = true;
    if (!traits.repeatable) traits.expiry = static_cast<std::int32_t>(expiry_at(extras, 0));
    return;
  }
  start_meta(Command::meta_get, "mg");
  storage_.line.add(action() == Action::touch ? "f" : "v f");
  if (!traits.repeatable) add_flag('T', expiry_at(extras, 0));
  finish_meta();
}

// With a token, `add` and `replace` are a `cas` too.
void BinaryRequest::store(std::string_view extras, std::string_view value) {
  out_.data = value;
  out_.traits.bare_data = true;
  if (value.size() > always_fits && action() != Action::set && token_ == 0 && !base64_) [[unlikely]]
    return store_classically(extras);
  start_meta(Command::meta_set, "ms");
  storage_.line.add(value.size());
  if (extras.empty()) {
    storage_.line.add(action() == Action::append ? "MA" : "MP");
  } else {
    if (const auto flags = number_at<std::uint32_t>(extras, 0); flags != 0) add_flag('F', flags);
    if (const std::uint32_t expiry = expiry_at(extras, 4); expiry != 0) add_flag('T', expiry);
    if (token_ == 0 && action() != Action::set) storage_.line.add(action() == Action::add ? "ME" : "MR");
  }
  finish_meta();
}

// An `ms` that is too large deletes the old value in any mode. These do not, though they give no token.
[[gnu::noinline]] void BinaryRequest::store_classically(std::string_view extras) {
  out_.traits.command = Command::store;
  storage_.line.start(verb_names[storage_.envelope.operation().verb]);
  storage_.line.add(out_.key);
  storage_.line.add(extras.empty() ? 0 : number_at<std::uint32_t>(extras, 0));
  storage_.line.add(extras.empty() ? 0 : expiry_at(extras, 4));
  storage_.line.add(out_.data.size());
  out_.line = storage_.line.finish();
}

void BinaryRequest::count(std::string_view extras) {
  start_meta(Command::meta_arithmetic, "ma");
  storage_.line.add(action() == Action::incr ? "v" : "v MD");
  add_flag('D', number_at<std::uint64_t>(extras, 0));
  if (number_at<std::uint32_t>(extras, 16) != std::numeric_limits<std::uint32_t>::max()) {
    add_flag('J', number_at<std::uint64_t>(extras, 8));
    add_flag('N', expiry_at(extras, 16));
  }
  finish_meta();
}

[[gnu::noinline]] void BinaryRequest::broadcast(std::string_view extras, std::string_view group) {
  if (!group.empty() && !PoolReply::can_merge(group)) return answer(binary::Status::not_found);
  const bool flushes = action() == Action::flush;
  out_.traits.command = flushes ? Command::flush_all : Command::stats;
  out_.traits.expiry = extras.empty() ? 0 : static_cast<std::int32_t>(expiry_at(extras, 0));
  storage_.line.start(flushes ? "flush_all" : "stats");
  if (!group.empty()) storage_.line.add(group);
  if (out_.traits.expiry > 0) storage_.line.add(out_.traits.expiry);
  out_.line = storage_.line.finish();
}

}  // namespace mcring
