// The casts that a patch may insert: those that keep C++ resolving as it did, and those of a compute format.
#pragma once

#include "passes/analyze/walk/core/values.h"

namespace mixtune::analyze {

/// Makes each operand of `node` have the node's format, with casts where the text allows and with ties otherwise.
void match_operands(Scope &scope, NodeId node, Fit fit);
/// Ties the variables in a tree together, or pins them if a constant or library result decides its format too.
void tie_tree(Scope &scope, NodeId node, SlotId slot);
/// Closes a tree, and gives its statement a compute format if it has arithmetic.
void finish(Scope &scope, NodeId root, const Expr *statement);
/// `prefix`, and a hash of the variables that the expression names, which edits to formats leave alone.
std::string hashed_name(llvm::StringRef prefix, const Expr *expr);

} // namespace mixtune::analyze
