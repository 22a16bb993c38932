// Finds the text that a probe can enclose, in a program with CUDA code. runtime/probes.h has the probes themselves.
#pragma once

#include "passes/analyze/walk/core/scope.h"

namespace mixtune::analyze {

/// For the nodes of a finished tree, unless `statement` is a constant, which its place may demand it to be.
void add_probes(Scope &scope, NodeId root, const Expr *statement);

/// For a store that can take any value. Counting the constants that start a sum anew tells how long the sum gets.
void add_store_probe(Scope &scope, NodeId store);

void add_start_probe(Scope &scope, const FunctionDecl *main);

} // namespace mixtune::analyze
