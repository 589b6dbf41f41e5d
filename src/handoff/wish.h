// What one proxy wants of its pool: a configuration file that was accepted, with DNS followed.
#pragma once

#include <cstdint>
#include <memory>

#include "config/config.h"
#include "routing/placement.h"

namespace mcring {

struct Wish {
  std::uint64_t generation = 1;
  PoolConfig pool;
  std::shared_ptr<const Placement> placement;  // Of its ring.
  bool follows_dns = false;  // It is DNS that has changed the ring since the file was taken.
};

}  // namespace mcring
