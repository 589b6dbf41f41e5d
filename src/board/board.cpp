#include "board/board.h"

#include <algorithm>

namespace mcring {

const Address& server_of(const Aliases& aliases, const Address& address) {
  const auto alias = aliases.find(address);
  return alias == aliases.end() ? address : alias->second;
}

const Mark* Board::mark_of(const Address& backend) const {
  const auto mark = marks.find(server_of(aliases, backend));
  return mark == marks.end() ? nullptr : &mark->second;
}

Marks Board::marks_of(const Addresses& backends) const {
  Marks found;
  for (const Address& backend : backends) {
    if (const Mark* const mark = mark_of(backend)) found.emplace(backend, *mark);
  }
  return found;
}

bool Board::allows_spreading() const {
  return stage == Stage::stable &&
         std::ranges::all_of(marks, [](const auto& mark) { return mark.second.is_down(); });
}

Addresses Board::members() const {
  if (!uses_new_ring(stage)) return addresses_of(from);
  return uses_old_ring(stage) ? audience() : addresses_of(newest_ring());
}

Addresses Board::audience() const {
  Addresses addresses = addresses_of(from);
  if (to) addresses.merge(addresses_of(*to));
  return addresses;
}

}  // namespace mcring
