// The subcommands. Each returns the exit status.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "config/overrides.h"

namespace mcring {

// What the options and the environment say.
struct Invocation {
  std::string path;  // Empty if there is no file.
  Overrides overrides;
};

[[nodiscard]] int serve(const Invocation& invocation);

[[nodiscard]] int check(const Invocation& invocation);

// Reads the keys from standard input if none is given.
[[nodiscard]] int locate(const Invocation& invocation, std::string_view pool,
                         const std::vector<std::string>& keys);

[[nodiscard]] int plan(const Invocation& before, const Invocation& after, bool as_json);

[[nodiscard]] int import_twemproxy(const std::string& path);

struct WaitTerms {
  std::optional<std::chrono::milliseconds> limit;
  std::vector<std::string> without;  // Backends that must have left.
};

// These three ask a running proxy.
[[nodiscard]] int show_status(const Invocation& invocation);
[[nodiscard]] int await_handoff(const Invocation& invocation, const WaitTerms& terms);
[[nodiscard]] int check_ready(const Invocation& invocation);

}  // namespace mcring
