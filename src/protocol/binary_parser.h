// Cuts the byte stream of a binary client into the same requests as text makes: `gets`, `gats` and meta
// commands. Quiet ones go out loud. One per connection; it holds no bytes itself.
#pragma once

#include <cstddef>
#include <string_view>

#include "protocol/parsing.h"
#include "protocol/request.h"

namespace mcring {

class BinaryParser {
 public:
  // As for TextParser. A request that no backend is asked has its status in the envelope, and its body as the
  // line.
  [[nodiscard]] Parsed next(std::string_view input, const Limits& limits, RequestStorage& storage,
                            Request& out);

  // Refuses the request at the front, which must be incomplete.
  void refuse_for_memory() { out_of_memory_ = true; }

 private:
  std::uint32_t to_skip_ = 0;      // What is left of a refused packet.
  bool old_value_erased_ = false;  // The packet at the front is too large, and has had its first effect.
  bool out_of_memory_ = false;
};

}  // namespace mcring
