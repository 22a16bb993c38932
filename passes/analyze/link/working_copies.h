// Decides which functions get working copies. A copy is only offered for a buffer that is pinned, and only if nothing
// else that the function touches can be the same memory.
#pragma once

#include "passes/analyze/link/program.h"

namespace mixtune::analyze {

using CopiedParameters = std::set<SlotId>;

/// `program` was linked without any copy.
CopiedParameters choose_copies(const Facts &facts, const Program &program);

/// Adds a variable for each copy. `facts` must not have been linked.
void accept_copies(const CopiedParameters &parameters, Facts &facts);

/// Takes out the copies that turn out to be pinned themselves. False if there is none.
bool drop_useless_copies(const Facts &facts, const Program &program, CopiedParameters &parameters);

} // namespace mixtune::analyze
