// The shapes that hand-made mixed-precision ports have. The search starts from them too.
#pragma once

#include "ga/strategy.h"
#include "passes/dataflow/sensitivity.h"

namespace mixtune {

/// Wide state with narrow temporaries, narrow storage with wide sums, narrow read-only tables, and a narrow inner
/// solver. None narrows a unit that `boldest` leaves wide. Only those predicted to gain, the fastest first.
std::vector<Vector> expert_starts(const SearchContext &context, const Vector &boldest);

} // namespace mixtune
