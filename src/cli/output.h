// What the subcommands share of printing, and of the exit status that follows from it.
#pragma once

#include <string_view>

#include "base/result.h"

namespace mcring {

inline constexpr int exit_done = 0;
inline constexpr int exit_failed = 1;
inline constexpr int exit_usage = 2;

// Prints the error and returns its exit status.
[[nodiscard]] int report(const Error& error);

// Sets one of several pools apart from the one before.
void print_pool_heading(std::string_view name);

// Reports if standard output could not be written.
[[nodiscard]] int finish_output();

}  // namespace mcring
