// Initialisation, which is also how arguments are passed and values returned.
#pragma once

#include "passes/analyze/walk/core/values.h"

namespace mixtune::analyze {

/// `binds` says that a const reference to a number outlives the expression, so a converted copy will not do.
void initialize(Scope &scope, QualType type, SlotId slot, const Expr *init, Fit fit, bool binds = true);
/// `alone` says that its declaration has no other declarator.
void initialize_variable(Scope &scope, const clang::VarDecl *variable, bool alone);

} // namespace mixtune::analyze
