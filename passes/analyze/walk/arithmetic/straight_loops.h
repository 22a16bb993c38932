// Loops that a compiler could vectorise, but for their sums and their math functions.
#pragma once

#include "passes/analyze/walk/core/scope.h"
#include "passes/model/transforms.h"

namespace mixtune::analyze {

/// `for (start; counter < bound; counter++)` with a body that always runs to its end, has no loop, and changes nothing
/// but numbers and its function's locals. So it cannot change the bound.
struct StraightLoop {
  const clang::ForStmt *statement = nullptr;
  const clang::VarDecl *counter = nullptr;
  const Expr *first = nullptr;
  const clang::BinaryOperator *test = nullptr;
  NodeId first_node; ///< Its nodes are the last that the walk has made, from this one on.
};

/// Offers what suits a loop that has just been walked.
void offer_loop_changes(Scope &scope, const clang::ForStmt *loop, NodeId first_node);

/// Whether a loop or a call may be offered a change here.
bool can_change_arithmetic(const Scope &scope);

/// A new gene, whose id follows from the names in `named`.
SlotId add_gene(Scope &scope, Transform kind, const Expr *named, SourceLocation at);

} // namespace mixtune::analyze
