#include "handoff/dump.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/printable.h"

#include "protocol/dump_line.h"

namespace mcring {
namespace {

constexpr std::size_t max_line_size = 4 * kib;

bool is_passing(std::string_view error) {
  return error.starts_with("BUSY") || error.starts_with("ERROR locked") || error.starts_with("SERVER_ERROR");
}

}  // namespace

void Dump::receive(InputBuffer& input) {
  while (outcome_ == Outcome::running) {
    const std::size_t newline = input.view().find('\n');
    if (newline == std::string_view::npos) {
      if (input.view().size() > max_line_size) end(Outcome::put_off, "it sent an overlong line");
      break;
    }
    std::string_view line = input.view().substr(0, newline);
    if (line.ends_with('\r')) line.remove_suffix(1);
    input.consume(newline + 1);
    read_line(line);
  }
}

void Dump::read_line(std::string_view line) {
  KeyStorage storage;
  const std::optional<DumpedItem> item = parse_dump_line(line, storage);
  if (!item) {
    if (line == "END") return end(Outcome::complete);
    const bool denied = !is_passing(line) && (line.contains("ERROR") || line.starts_with("BADCLASS"));
    if (line != "OK") end(denied ? Outcome::denied : Outcome::put_off, "it answered with " + quote(line));
    return;
  }
  if (!can_be_named(item->key) || !wanted_(item->key)) return;
  if (packed_.size() >= capacity_) return end(Outcome::overflowed);
  packed_.push_back(static_cast<std::uint8_t>(std::bit_width(std::min<std::uint32_t>(item->size, gib))));
  packed_.push_back(static_cast<std::uint8_t>(item->key.size()));
  packed_.insert(packed_.end(), item->key.begin(), item->key.end());
}

void Dump::end(Outcome outcome, std::string_view reason) {
  if (outcome_ != Outcome::running) return;
  outcome_ = outcome;
  reason_ = reason;
}

Dump::Item Dump::take_item() {
  const auto key = packed_.begin() + 2;
  const auto next = key + packed_[1];
  Item item{{key, next}, std::uint32_t{1} << packed_[0]};
  taken_bytes_ += 2 + item.key.size();
  packed_.erase(packed_.begin(), next);
  return item;
}

double Dump::fraction_taken() const {
  return static_cast<double>(taken_bytes_) / static_cast<double>(taken_bytes_ + packed_.size() + 1);
}

}  // namespace mcring
