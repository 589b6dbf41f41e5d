// A value, or the message that says why there is none.
#pragma once

#include <expected>
#include <string>
#include <utility>

namespace mcring {

struct Error {
  std::string message;
  bool is_misuse = false;  // The fault is in the options or the environment that the program was given.
};

template <typename T>
using Result = std::expected<T, Error>;

[[nodiscard]] inline std::unexpected<Error> failure(std::string message, bool is_misuse = false) {
  return std::unexpected(Error{std::move(message), is_misuse});
}

}  // namespace mcring
