// The function that a patch calls in place of LAPACK's dgesv or dposv.
#pragma once

#include "passes/rewrite/render/arithmetic_helpers.h"

namespace mixtune {

/// It has the same parameters, and leaves the solution and the factors where the original does.
NamedDefinition refined_solver(const site::SolverCall &call);

} // namespace mixtune
