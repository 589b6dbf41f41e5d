// A YAML file as settings with line numbers. It closes the traps of yaml-cpp, which lets repeated
// keys, second documents and alias cycles pass. Faults are thrown, and the loader catches them.
#pragma once

#include <yaml-cpp/yaml.h>

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace mcring {

inline constexpr int not_in_file = 0;  // The line of a setting that comes from an option.

struct ConfigFault : std::runtime_error {
  ConfigFault(int at_line, const std::string& message) : std::runtime_error(message), line(at_line) {}
  [[nodiscard]] std::unexpected<Error> in(const std::string& path) const {
    return failure(path + ":" + std::to_string(line) + ": " + what());
  }

  int line;
};

class Setting {
 public:
  Setting(std::string key, const YAML::Node& value, int line)
      : key_(std::move(key)), value_(value), line_(line) {}
  Setting(const Setting&) = default;
  Setting& operator=(const Setting&) = delete;  // Assigning to a YAML::Node rewrites the document.
  ~Setting() = default;

  [[nodiscard]] const std::string& key() const { return key_; }
  [[nodiscard]] int line() const { return line_; }
  [[nodiscard]] bool is_map() const { return value_.IsMap(); }
  [[nodiscard]] bool is_list() const { return value_.IsSequence(); }

  // The entries of a map, with merge keys applied. Each must be one of `known`, and appear once.
  [[nodiscard]] std::vector<Setting> entries(std::span<const std::string_view> known) const;

  // The same for a map whose keys are the file's own choice.
  [[nodiscard]] std::vector<Setting> named_entries() const { return entries({}); }

  // The items of a list. A single value counts as a list of one.
  [[nodiscard]] std::vector<Setting> items() const;

  // A single value, with variables expanded.
  [[nodiscard]] std::string text() const;

  template <typename Parse>
  [[nodiscard]] auto read(Parse parse) const {
    const std::string written = text();
    const auto result = parse(written);
    if (!result) refuse_value(written, result.error());
    return *result;
  }

  [[nodiscard]] std::size_t count(std::size_t most) const;

  [[noreturn]] void refuse(const std::string& message) const { throw ConfigFault(line_, message); }

 private:
  [[noreturn]] void refuse_value(std::string_view written, const Error& error) const;
  [[nodiscard]] Setting part(std::string key, const YAML::Node& value, int line) const {
    return {std::move(key), value, line_ == not_in_file ? not_in_file : line};
  }
  void collect(std::span<const std::string_view> known, std::vector<Setting>& found, int& merges_left) const;

  std::string key_;
  YAML::Node value_;
  int line_;
};

// The last with that key, or null.
[[nodiscard]] const Setting* find_setting(const std::vector<Setting>& settings, std::string_view key);

// The top level of the one document in `text`.
[[nodiscard]] Setting parse_document(const std::string& text);

// The same for the YAML that an option gives as the value of `key`.
[[nodiscard]] Setting parse_option(const std::string& text, const std::string& key);

}  // namespace mcring
