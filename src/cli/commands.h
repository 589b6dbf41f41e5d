// The subcommands. Each returns the exit status.
#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "config/overrides.h"

namespace mcring {

inline constexpr int exit_done = 0;
inline constexpr int exit_failed = 1;
inline constexpr int exit_usage = 2;

// `path` is empty if there is no file.
[[nodiscard]] int serve(const std::string& path, const Overrides& overrides);

[[nodiscard]] int check(const std::string& path);

// Reads the keys from standard input if none is given.
[[nodiscard]] int locate(const std::string& path, const std::vector<std::string>& keys);

// Prints the error and returns `status`.
[[nodiscard]] int report(const Error& error, int status = exit_failed);

}  // namespace mcring
