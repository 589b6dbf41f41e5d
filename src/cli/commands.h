// The subcommands. Each returns the exit status.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "config/overrides.h"

namespace mcring {

inline constexpr int exit_done = 0;
inline constexpr int exit_failed = 1;
inline constexpr int exit_usage = 2;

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

// Prints the error and returns `status`.
[[nodiscard]] int report(const Error& error, int status = exit_failed);

// Sets one of several pools apart from the one before.
void print_pool_heading(std::string_view name);

// Reports if standard output could not be written.
[[nodiscard]] int finish_output();

}  // namespace mcring
