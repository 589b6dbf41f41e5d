#include "cli/output.h"

#include <iostream>

#include "config/config.h"

namespace mcring {

int report(const Error& error) {
  std::cerr << "mcring: " << error.message << '\n';
  return error.is_misuse ? exit_usage : exit_failed;
}

void print_pool_heading(std::string_view name) {
  std::cout << (name == default_pool ? "" : "\n") << "== Pool " << name << " ==\n";
}

int finish_output() {
  return std::cout.flush() ? exit_done : report({"cannot write to standard output"});
}

}  // namespace mcring
