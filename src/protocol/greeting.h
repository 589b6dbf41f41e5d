// The first words on a connection to a backend. A memcached that is full or stopped still accepts, so a
// connection counts only once `version` is answered. The password goes only to one that asks for it, since
// any other would store it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/input_buffer.h"
#include "protocol/logins.h"

namespace mcring {

class Greeting {
 public:
  static constexpr std::string_view opening = "version\r\n";

  // If it has neither ended nor failed, more input is needed.
  struct Step {
    std::string send;
    std::string error;
    bool has_ended = false;
  };

  explicit Greeting(std::optional<Login> login) : login_(std::move(login)) {}

  [[nodiscard]] Step receive(InputBuffer& input);

 private:
  enum class Awaited : std::uint8_t { first_version, verdict, version };

  std::optional<Login> login_;
  Awaited awaited_ = Awaited::first_version;
};

}  // namespace mcring
