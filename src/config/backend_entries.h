// Reads the list under `backends`, whose entries are backends or the DNS names of services.
#pragma once

#include "config/config.h"
#include "config/document.h"

namespace mcring {

// The rest of `pool` must be read first.
void read_backends(const Setting& list, PoolConfig& pool);

}  // namespace mcring
