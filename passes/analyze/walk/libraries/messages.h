// Integers that go into messages. Linking lets a size change there if nothing can read the message back.
#pragma once

#include "passes/analyze/walk/core/scope.h"

namespace mixtune::analyze {

/// Walks an integer that is formatted into a file or a string, or is a variadic argument of `callee`.
void word_count(Scope &scope, const Expr *argument, BodyId callee = none);

/// How the block ends. It is no failure if control can leave it earlier.
Failure failure_of(Scope &scope, const clang::CompoundStmt *block);

/// Records whether the function being walked only shows its variadic arguments, and whether it ends the run.
void note_messenger(Scope &scope);

/// Whether it names stdout or stderr.
bool is_terminal(const Expr *file);

} // namespace mixtune::analyze
