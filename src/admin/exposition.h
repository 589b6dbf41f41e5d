// Writes Prometheus's text format.
#pragma once

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <iterator>
#include <string>
#include <string_view>

namespace mcring {

// Labels as they stand between the braces. A value stays text, whatever it holds.
class Labels {
 public:
  [[nodiscard]] Labels with(std::string_view name, std::string_view value) const {
    std::string escaped(value);
    boost::replace_all(escaped, "\\", "\\\\");
    boost::replace_all(escaped, "\"", "\\\"");
    boost::replace_all(escaped, "\n", "\\n");
    Labels more;
    more.text_ = fmt::format("{}{}{}=\"{}\"", text_, text_.empty() ? "" : ",", name, escaped);
    return more;
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

class Exposition {
 public:
  // Its samples must follow. Every name gets the prefix "mcring_".
  void begin(std::string_view name, std::string_view type, std::string_view help) {
    name_ = name;
    fmt::format_to(std::back_inserter(text_), "# HELP mcring_{0} {1}\n# TYPE mcring_{0} {2}\n", name, help,
                   type);
  }

  template <typename Number>
  void add(const Labels& labels, Number value, std::string_view suffix = {}) {
    const bool bare = labels.text().empty();
    fmt::format_to(std::back_inserter(text_), "mcring_{}{}{}{}{} {}\n", name_, suffix, bare ? "" : "{",
                   labels.text(), bare ? "" : "}", +value);
  }

  template <typename Number>
  void gauge(std::string_view name, std::string_view help, Number value) {
    begin(name, "gauge", help);
    add({}, value);
  }

  template <typename Number>
  void counter(std::string_view name, std::string_view help, Number value) {
    begin(name, "counter", help);
    add({}, value);
  }

  [[nodiscard]] std::string finish() { return fmt::to_string(text_); }

 private:
  std::string name_;
  fmt::memory_buffer text_;
};

}  // namespace mcring
