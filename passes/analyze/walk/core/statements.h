// Statements: loops and their exits, returns, local declarations and OpenMP. The walk of a body starts here.
#pragma once

#include "passes/analyze/walk/core/scope.h"

namespace mixtune::analyze {

/// Walks a statement, or an expression whose value leaves the model.
void walk(Scope &scope, const clang::Stmt *statement);
/// The same, where the program itself drops the value.
void discard(Scope &scope, const clang::Stmt *statement);
void walk_children(Scope &scope, const clang::Stmt *statement);

} // namespace mixtune::analyze
