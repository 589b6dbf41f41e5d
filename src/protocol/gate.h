// Keeps one client out until it has logged in, as memcached does: in text by a `set` whose value is
// "USER PASSWORD", and in the binary protocol by SASL PLAIN.
#pragma once

#include <functional>
#include <string_view>
#include <utility>

#include "protocol/parsing.h"
#include "protocol/request.h"

namespace mcring {

class Gate {
 public:
  // A stranger gets little memory.
  static constexpr Limits limits{.value_size = 2 * kib, .retrieval_line = 8 * kib};

  using Check = std::function<bool(std::string_view user, std::string_view password)>;

  explicit Gate(Check check) : check_(std::move(check)) {}

  [[nodiscard]] bool is_open() const { return is_open_; }

  // Makes an answer of any request while it is shut, and of a `log_in` at all times.
  void screen(Request& request, RequestStorage& storage);

 private:
  [[nodiscard]] std::string_view answer_text(const Request& request);
  void screen_binary(Request& request, binary::Envelope& envelope);

  Check check_;
  bool is_open_ = false;
};

}  // namespace mcring
