// What a proxy makes of a backend of its file that another live pool is using.
#pragma once

#include "board/survey.h"

namespace mcring {

// Makes such backends count as silent. But a pool that has this one's name and just the wanted ring is
// returned, to be joined as it would be after a restart. `own_claim` is this proxy's, if it drives.
[[nodiscard]] RecordPtr shun_other_pools(Survey& survey, const Record& own, const RingConfig& wanted,
                                         const Claim* own_claim);

[[nodiscard]] bool are_apart(const Record& one, const Record& other);

}  // namespace mcring
