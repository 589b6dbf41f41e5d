// Where traffic is: by owner, and by the hottest keys. All figures are per second.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "board/spread.h"
#include "routing/placement.h"

namespace mcring {

struct KeyHeat {
  double reads = 0;
  double fetches = 0;  // The reads that cost a backend a lookup, and that a copy could serve.
  double writes = 0;
  std::string name;  // Empty if it is not known.

  [[nodiscard]] double requests() const { return reads + writes; }
};

struct OwnerHeat {
  Position position = 0;  // One that it owns. Proxies number their backends differently.
  double fetches = 0;     // Of all its keys, wherever they were served.
};

struct Heat {
  void add(const Heat& other, double factor = 1);
  // Forgets what is then too faint to matter.
  void scale(double factor);
  void keep_hottest(std::size_t count);
  [[nodiscard]] bool empty() const { return requests == 0; }

  double requests = 0;
  std::map<NodeId, OwnerHeat> owners;
  std::map<KeyId, KeyHeat> keys;
};

// As proxies send it to the driver, which is a stored format. Each word ends in a space: POSITION:FETCHES for
// an owner, and POSITION:DIGEST:FETCHES:WRITES for a key.
[[nodiscard]] std::string encode_heat(const Heat& heat);

// The sum of any number of those. It passes over other words.
[[nodiscard]] Heat decode_heat(std::string_view words, const Placement& placement);

}  // namespace mcring
