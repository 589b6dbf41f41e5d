// JSON for people and their tools, with its fields in the order that they were given.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace mcring {

using Json = nlohmann::ordered_json;

// Names and errors can hold bytes that are not UTF-8, which are replaced. By default it is one line.
[[nodiscard]] inline std::string json_text(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace mcring
