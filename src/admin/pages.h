// What the admin port answers for each path. It shows no value or secret, and changes nothing.
#pragma once

#include <string>
#include <string_view>

#include "control/status.h"

namespace mcring {

struct Page {
  unsigned code;
  std::string_view content_type;
  std::string body;
};

[[nodiscard]] Page text_page(unsigned code, std::string_view text);

// `target` is the path of a request, with or without a query.
[[nodiscard]] Page render_page(std::string_view target, const Status& status);

}  // namespace mcring
