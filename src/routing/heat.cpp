#include "routing/heat.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <vector>

#include "base/text.h"

namespace mcring {
namespace {

constexpr double faintest = 0.1;

void read_word(std::string_view word, const Placement& placement, Heat& heat) {
  for (const Complaint::Kind kind : {Complaint::Kind::out_of_reach, Complaint::Kind::useless}) {
    if (word.starts_with(static_cast<char>(kind)))
      heat.complaints.insert({parse_number<std::uint64_t>(word.substr(1)).value_or(0), kind});
  }
  std::array<std::uint64_t, 5> numbers{};
  std::size_t count = 0;
  for (; !word.empty(); ++count) {
    const std::string_view digits = word.substr(0, word.find(':'));
    const auto number = parse_number<std::uint64_t>(digits);
    if (!number || *number >> 53U != 0 || count == numbers.size()) return;
    numbers[count] = *number;
    word.remove_prefix(std::min(digits.size() + 1, word.size()));
  }
  const auto position = static_cast<Position>(numbers[0]);
  if (count == 2) {
    OwnerHeat& owner = heat.owners[placement.owner(position)];
    owner = {position, owner.fetches + static_cast<double>(numbers[1])};
    heat.requests += static_cast<double>(numbers[1]);
  } else if (count == 5) {
    KeyHeat& key = heat.keys[{position, numbers[1]}];
    key.reads += static_cast<double>(numbers[2]);
    key.fetches += static_cast<double>(numbers[3]);
    key.writes += static_cast<double>(numbers[4]);
  }
}

}  // namespace

void Heat::add(const Heat& other, double factor) {
  requests += factor * other.requests;
  complaints.insert(other.complaints.begin(), other.complaints.end());
  for (const auto& [node, owner] : other.owners) {
    OwnerHeat& own = owners[node];
    own = {owner.position, own.fetches + factor * owner.fetches};
  }
  for (const auto& [id, key] : other.keys) {
    KeyHeat& own = keys[id];
    own.reads += factor * key.reads;
    own.fetches += factor * key.fetches;
    own.writes += factor * key.writes;
    if (own.name.empty()) own.name = key.name;
  }
}

void Heat::scale(double factor) {
  add(std::exchange(*this, {}), factor);
  std::erase_if(owners, [](const auto& owner) { return owner.second.fetches < faintest; });
  std::erase_if(keys, [](const auto& key) { return key.second.requests() < faintest; });
  if (requests < faintest) *this = {};
}

void Heat::keep_hottest(std::size_t count) {
  if (keys.size() <= count) return;
  std::vector<std::pair<double, KeyId>> ranking;
  ranking.reserve(keys.size());
  for (const auto& [id, key] : keys) ranking.emplace_back(key.requests(), id);
  const auto first_dropped = ranking.begin() + static_cast<std::ptrdiff_t>(count);
  std::ranges::nth_element(ranking, first_dropped, std::greater());
  std::for_each(first_dropped, ranking.end(), [&](const auto& entry) { keys.erase(entry.second); });
}

std::string encode_heat(const Heat& heat) {
  std::string line;
  const auto end = std::back_inserter(line);
  for (const auto& [node, owner] : heat.owners)
    fmt::format_to(end, "{}:{} ", owner.position, std::llround(owner.fetches));
  for (const auto& [id, key] : heat.keys)
    fmt::format_to(end, "{}:{}:{}:{}:{} ", id.position, id.digest, std::llround(key.reads),
                   std::llround(key.fetches), std::llround(key.writes));
  for (const auto& [copy, kind] : heat.complaints)
    fmt::format_to(end, "{}{} ", static_cast<char>(kind), copy);
  return line;
}

Heat decode_heat(std::string_view words, const Placement& placement) {
  Heat heat;
  while (!words.empty()) read_word(take_word(words), placement, heat);
  return heat;
}

}  // namespace mcring
