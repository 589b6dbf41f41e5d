// What the admin port answers for each path. It shows no value or secret, and changes nothing.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "control/service.h"

namespace mcring {

struct Page {
  unsigned code;
  std::string_view content_type;
  std::string body;
};

[[nodiscard]] Page text_page(unsigned code, std::string_view text);

// `target` is the path of a request, with or without a query. `respond` is called from within, unless the
// page first needs a word from the backends.
void render_page(std::string_view target, bool is_local, Service& service,
                 const std::function<void(Page)>& respond);

}  // namespace mcring
