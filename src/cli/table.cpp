#include "cli/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/printable.h"

namespace mcring {
namespace {

// fmt pads by how wide text is on a screen, so what it adds tells that width.
std::size_t screen_width(const std::string& text) {
  return 2 * text.size() - fmt::formatted_size("{:{}}", text, text.size());
}

}  // namespace

Table::Table(std::initializer_list<std::string_view> headings) : widths_(headings.size()) {
  std::vector<std::string> cells;
  for (const std::string_view heading : headings) {
    to_right_.push_back(heading.starts_with('>'));
    cells.emplace_back(heading.substr(to_right_.back() ? 1 : 0));
  }
  add(std::move(cells));
}

void Table::add(std::vector<std::string> cells) {
  for (std::size_t column = 0; column < cells.size(); ++column) {
    cells[column] = printable(cells[column]);
    widths_[column] = std::max(widths_[column], screen_width(cells[column]));
  }
  rows_.push_back(std::move(cells));
}

std::ostream& operator<<(std::ostream& out, const Table& table) {
  for (const std::vector<std::string>& row : table.rows_) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      line += fmt::format(fmt::runtime(table.to_right_[column] ? "{:>{}}  " : "{:{}}  "), row[column],
                          table.widths_[column]);
    }
    out << line.substr(0, line.find_last_not_of(' ') + 1) << '\n';
  }
  return out;
}

std::string percent(double fraction, int decimals) {
  return fmt::format("{:.{}f}%", 100 * fraction, decimals);
}

std::string bar(double value, double full, std::size_t width, std::string_view cell) {
  const double fraction = full > 0 ? std::clamp(value / full, 0.0, 1.0) : 0;
  std::string text;
  for (long count = std::lround(fraction * static_cast<double>(width)); count > 0; --count) text += cell;
  return text;
}

}  // namespace mcring
