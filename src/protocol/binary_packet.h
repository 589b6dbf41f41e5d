// The vocabulary of memcached's binary protocol.
#pragma once

#include <array>
#include <boost/endian/arithmetic.hpp>
#include <cstdint>
#include <string_view>

#include "protocol/verb.h"

namespace mcring::binary {

inline constexpr char request_magic = '\x80';
inline constexpr char reply_magic = '\x81';

struct Header {
  char magic;
  std::uint8_t opcode;
  boost::endian::big_uint16_t key_size;
  std::uint8_t extras_size;
  std::uint8_t data_type;
  boost::endian::big_uint16_t status;
  boost::endian::big_uint32_t body_size;  // Extras, key and value.
  boost::endian::big_uint32_t opaque;
  boost::endian::big_uint64_t token;
};

static_assert(sizeof(Header) == 24);

enum class Status : std::uint8_t {
  success = 0x00,
  not_found = 0x01,
  exists = 0x02,
  too_large = 0x03,
  invalid = 0x04,
  not_stored = 0x05,
  not_a_number = 0x06,
  auth_failure = 0x20,
  unknown_command = 0x81,
  no_memory = 0x82,  // memcached has no other for a SERVER_ERROR.
};

// Operation relies on this order.
enum class Action : std::uint8_t {
  unknown,
  get,
  gat,
  touch,
  set,
  add,
  replace,
  append,
  prepend,
  erase,
  incr,
  decr,
  flush,
  stat,
  noop,
  version,
  quit,
  list_mechanisms,
  log_in,
};

struct Operation {
  Action action = Action::unknown;
  Verb verb = verb_named("other");
  bool is_quiet = false;  // A read says nothing of a miss, and the others nothing of success.
  bool returns_key = false;

  [[nodiscard]] bool names_item() const { return action >= Action::get && action <= Action::decr; }
  [[nodiscard]] bool takes_value() const {
    return (action >= Action::set && action <= Action::prepend) || action == Action::log_in;
  }
};

// By opcode.
inline constexpr std::array<Operation, 256> operations = [] {
  std::array<Operation, 256> table{};
  const auto define = [&](Action action, Verb verb, std::size_t loud, std::size_t quiet = 0,
                          bool returns_key = false) {
    table[loud] = {action, verb, false, returns_key};
    if (quiet != 0) table[quiet] = {action, verb, true, returns_key};
  };
  define(Action::get, verb_named("get"), 0x00, 0x09);
  define(Action::get, verb_named("get"), 0x0c, 0x0d, true);
  define(Action::gat, verb_named("gat"), 0x1d, 0x1e);
  define(Action::gat, verb_named("gat"), 0x23, 0x24, true);
  define(Action::touch, verb_named("touch"), 0x1c);
  define(Action::set, verb_named("set"), 0x01, 0x11);
  define(Action::add, verb_named("add"), 0x02, 0x12);
  define(Action::replace, verb_named("replace"), 0x03, 0x13);
  define(Action::append, verb_named("append"), 0x0e, 0x19);
  define(Action::prepend, verb_named("prepend"), 0x0f, 0x1a);
  define(Action::erase, verb_named("delete"), 0x04, 0x14);
  define(Action::incr, verb_named("incr"), 0x05, 0x15);
  define(Action::decr, verb_named("decr"), 0x06, 0x16);
  define(Action::flush, verb_named("flush_all"), 0x08, 0x18);
  define(Action::stat, verb_named("stats"), 0x10);
  define(Action::noop, verb_named("other"), 0x0a);
  define(Action::version, verb_named("other"), 0x0b);
  define(Action::quit, verb_named("other"), 0x07, 0x17);
  define(Action::list_mechanisms, verb_named("other"), 0x20);
  define(Action::log_in, verb_named("other"), 0x21);
  define(Action::log_in, verb_named("other"), 0x22);
  return table;
}();

// What has to be remembered of a request to turn its backend's text into a packet. It needs no alignment.
struct Envelope {
  boost::endian::big_uint32_t opaque;
  std::uint8_t opcode;
  Status status;          // For a request that no backend is asked.
  std::uint8_t key_size;  // If not 0, the client's key follows, and the request has another.

  [[nodiscard]] const Operation& operation() const { return operations[opcode]; }
  [[nodiscard]] std::string_view client_key() const {
    return {reinterpret_cast<const char*>(this + 1), key_size};
  }
};

}  // namespace mcring::binary
