// The ring of a pool, for the subcommands that run once.
#pragma once

#include "base/result.h"
#include "config/config.h"

namespace mcring {

// Looks up every name of the pool, and waits for that. It fails if one of its services stays unknown.
Result<RingConfig> discover(const PoolConfig& pool, const DnsConfig& dns);

// The same, but it asks DNS only if there are services, since other names do not decide where keys go.
Result<RingConfig> ring_of(const PoolConfig& pool, const DnsConfig& dns);

}  // namespace mcring
