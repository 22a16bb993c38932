// Literals, named constants and limits, which follow the operation that uses them.
#pragma once

#include "passes/analyze/walk/core/scope.h"

namespace mixtune::analyze {

/// The node of a literal, a named constant or a limit; `none` for any other expression.
NodeId constant(Scope &scope, const Expr *expr);
/// Whether it is made of literals alone.
bool is_literal(Scope &scope, const Expr *expr);

} // namespace mixtune::analyze
