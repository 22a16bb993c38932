// One variable often holds the sizes of several buffers in turn. Each assignment gets a count of its own for the rest
// of its block, so that those buffers are not tied.
#pragma once

#include "passes/analyze/walk/core/scope.h"

namespace mixtune::analyze {

/// Call it before walking a statement of a block. `outside` is what Scope::assigned held when the block began.
void note_new_sizes(Scope &scope, const clang::CompoundStmt *block, const clang::Stmt *statement,
                    const Scope::Assigned &outside);

} // namespace mixtune::analyze
