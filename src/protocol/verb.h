// The word that a request starts with, by which metrics tell requests apart.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "protocol/request.h"

namespace mcring {

// The first ones are in the order of `Command`.
inline constexpr std::array<std::string_view, 22> verb_names{
    "get", "gets", "gat",       "gats",  "set",   "incr", "touch",   "delete", "mg",      "ms",  "md",
    "ma",  "me",   "flush_all", "stats", "other", "add",  "replace", "append", "prepend", "cas", "decr"};

using Verb = std::uint8_t;  // An index into those.

consteval Verb verb_named(std::string_view name) {
  Verb verb = 0;
  while (verb_names.at(verb) != name) ++verb;
  return verb;
}

static_assert(verb_named("other") == static_cast<Verb>(Command::answer));

[[nodiscard]] constexpr bool fetches_value(Verb verb) {
  return verb <= verb_named("gats") || verb == verb_named("mg");
}

// `line` is the request as it goes to a backend.
[[nodiscard]] inline Verb verb_of(Command command, std::string_view line) {
  if (command == Command::store && line[0] != 's') [[unlikely]] {
    if (line[0] == 'a') return line[1] == 'd' ? verb_named("add") : verb_named("append");
    if (line[0] == 'r') return verb_named("replace");
    return line[0] == 'p' ? verb_named("prepend") : verb_named("cas");
  }
  if (command == Command::arithmetic && line[0] == 'd') return verb_named("decr");
  return command < Command::answer ? static_cast<Verb>(command) : verb_named("other");
}

}  // namespace mcring
