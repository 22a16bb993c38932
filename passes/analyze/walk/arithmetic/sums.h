// Sums that can be made in lanes. The passes of the loop keep their order, so nothing but the sums themselves needs a
// proof: no code may see one before the loop has ended.
#pragma once

#include "passes/analyze/walk/arithmetic/straight_loops.h"
#include "passes/analyze/walk/core/calls.h"

namespace mixtune::analyze {

void offer_lanes(Scope &scope, const StraightLoop &loop);

/// For a call of the standard library, whose work is that node.
void offer_lanes(Scope &scope, const CallSite &site, NodeId work);

/// Whether a patch has written this block.
bool is_merged_lanes(const clang::CompoundStmt *block);

} // namespace mixtune::analyze
