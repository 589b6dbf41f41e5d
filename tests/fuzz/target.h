// What the libFuzzer targets share. Each defines fuzz(), which must not crash and must meet its own checks.
#pragma once

#include <cstdlib>
#include <string_view>

#include "protocol/base64_key.h"

namespace mcring::test {

void fuzz(std::string_view input);

inline void require(bool condition) {
  if (!condition) std::abort();
}

// Takes the first byte for the size of the pieces that the rest arrives in.
inline std::size_t take_step(std::string_view& input) {
  if (input.empty()) return 1;
  const std::size_t step = 1 + static_cast<unsigned char>(input.front());
  input.remove_prefix(1);
  return step;
}

// Returns whether it also has a line, which a retrieval does not.
inline bool check_key(const Request& request) {
  const Command command = request.traits.command;
  require(!names_key(command) || (!request.key.empty() && request.key.size() <= max_key_size));
  require(!is_retrieval(command) || !needs_base64(request.key));
  return !is_retrieval(command);
}

// Whether a backend would read it as one line.
inline bool is_one_line(std::string_view line) {
  return line.ends_with("\r\n") && line.find('\n') == line.size() - 1 && !line.contains('\0');
}

}  // namespace mcring::test

// NOLINTNEXTLINE(readability-identifier-naming, misc-definitions-in-headers): libFuzzer calls it.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  mcring::test::fuzz({data, size});
  return 0;
}
