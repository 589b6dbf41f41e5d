// The times that all proxies of a pool rely on each other to keep. They are part of the board's format.
#pragma once

#include <chrono>

#include "base/clock.h"

namespace mcring::timing {

inline constexpr Duration poll = std::chrono::milliseconds(500);

// A poll lets a proxy start requests for this long after it was sent.
inline constexpr Duration licence = 3 * poll;

// A write that is answered this long after its licence ran out counts as failed.
inline constexpr Duration overtime = std::chrono::seconds(1);

// Once every backend has held a board for this long, no request succeeds under an older one.
inline constexpr Duration grace = licence + overtime + poll;

// The life of a driver's claim and of a proxy's wish to keep the ring. memcached may cut it by a second.
inline constexpr std::chrono::seconds lease{3};

// The life of the board on a backend that it does not route to.
inline constexpr std::chrono::seconds signpost = std::chrono::minutes(10);

}  // namespace mcring::timing
