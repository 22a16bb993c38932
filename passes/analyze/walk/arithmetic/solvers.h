// Offers LAPACK's refining solvers in place of those that factor in double.
#pragma once

#include "passes/analyze/walk/core/calls.h"

namespace mixtune::analyze {

/// `work` is the library's work in that call.
void offer_refinement(Scope &scope, const CallSite &site, NodeId work);

} // namespace mixtune::analyze
