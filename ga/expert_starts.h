// The shapes that hand-made mixed-precision ports have. The search starts from them too.
#pragma once

#include "ga/strategy.h"

namespace mixtune {

/// Wide state with narrow temporaries, narrow storage with wide sums, and narrow read-only tables, each with and
/// without casts. None narrows a unit that `boldest` leaves wide. Only those predicted to gain min_gain.
std::vector<Vector> expert_starts(const SearchContext &context, const Vector &boldest);

} // namespace mixtune
