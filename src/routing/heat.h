// Where traffic is: by owner, and by the hottest keys. All figures are per second.
#pragma once

#include <map>
#include <set>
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

// Of a copy on the board.
struct Complaint {
  enum class Kind : char { out_of_reach = 'r', useless = 'u' };

  std::uint64_t copy;
  Kind kind;

  auto operator<=>(const Complaint&) const = default;  // NOLINT(modernize-use-nullptr): it misreads this.
};

struct Heat {
  void add(const Heat& other, double factor = 1);
  // Forgets what is then too faint to matter.
  void scale(double factor);
  void keep_hottest(std::size_t count);
  [[nodiscard]] bool empty() const { return requests == 0 && complaints.empty(); }

  double requests = 0;
  std::map<NodeId, OwnerHeat> owners;
  std::map<KeyId, KeyHeat> keys;
  std::set<Complaint> complaints;
};

// As proxies send it to the driver, which is a stored format. Each word ends in a space: POSITION:FETCHES for
// an owner, POSITION:DIGEST:READS:FETCHES:WRITES for a key, and the letter and id of a complaint.
[[nodiscard]] std::string encode_heat(const Heat& heat);

// The sum of any number of those. It passes over other words.
[[nodiscard]] Heat decode_heat(std::string_view words, const Placement& placement);

}  // namespace mcring
