// Calls in a loop that glibc's libmvec can make for a whole vector.
#pragma once

#include "passes/analyze/walk/arithmetic/straight_loops.h"

namespace mixtune::analyze {

/// One call without a vector form keeps the loop scalar, so it is all of them or none.
void offer_vector_math(Scope &scope, const StraightLoop &loop);

} // namespace mixtune::analyze
