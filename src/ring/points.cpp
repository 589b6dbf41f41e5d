#include "ring/points.h"

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <cmath>
#include <cstdint>
#include <string>

#include "ring/ketama_hashes.h"

namespace mcring {

std::size_t point_count(double weight, std::size_t virtual_nodes) {
  if (weight <= 0) return 0;
  return static_cast<std::size_t>(std::max(1LL, std::llround(weight * static_cast<double>(virtual_nodes))));
}

std::vector<Position> points_of(std::string_view name, std::size_t count) {
  std::string label(name);
  label.resize(name.size() + sizeof(std::uint32_t));
  std::vector<Position> points;
  points.reserve(count + 3);
  for (std::uint32_t round = 0; points.size() < count; ++round) {
    boost::endian::store_little_u32(reinterpret_cast<unsigned char*>(&label[name.size()]), round);
    for (const std::uint64_t half : digest(label)) {
      points.push_back(static_cast<Position>(half));
      points.push_back(static_cast<Position>(half >> 32U));
    }
  }
  points.resize(count);
  return points;
}

// Each step is rounded to 32 bits, as in twemproxy and libmemcached. Exact arithmetic would place keys
// otherwise.
std::size_t ketama_point_count(double weight, double total_weight, std::size_t backends) {
  if (weight <= 0) return 0;
  const float share = static_cast<float>(weight) / static_cast<float>(total_weight);
  return 4 * static_cast<std::size_t>(share * 160.0F / 4.0F * static_cast<float>(backends));
}

std::vector<Position> ketama_points_of(std::string_view name, std::size_t count) {
  std::vector<Position> points;
  for (std::size_t round = 0; round < count / 4; ++round) {
    for (const Position point : md5_words(std::string(name) + "-" + std::to_string(round)))
      points.push_back(point);
  }
  return points;
}

}  // namespace mcring
