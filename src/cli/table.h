// Columns and bars for a terminal.
#pragma once

#include <initializer_list>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

namespace mcring {

class Table {
 public:
  // A heading that starts with '>' aligns its column to the right.
  Table(std::initializer_list<std::string_view> headings);

  void add(std::vector<std::string> cells);

  friend std::ostream& operator<<(std::ostream& out, const Table& table);

 private:
  std::vector<bool> to_right_;
  std::vector<std::size_t> widths_;
  std::vector<std::vector<std::string>> rows_;
};

[[nodiscard]] std::string percent(double fraction, int decimals);

// `full` is the value that fills the width.
[[nodiscard]] std::string bar(double value, double full, std::size_t width, std::string_view cell = "█");

}  // namespace mcring
