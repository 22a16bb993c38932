// Expressions that refer to storage. Whatever can refer to the same storage is tied.
#pragma once

#include "passes/analyze/walk/core/scope.h"

namespace mixtune::analyze {

/// The slot of a pointer, array, container or lvalue; `none` if it holds no numbers.
SlotId storage(Scope &scope, const Expr *expr);
SlotId function_pointer(Scope &scope, const FunctionDecl *target, const Expr *name);
/// The class of the void pointers that pass through function pointers.
SlotId callback_contexts(Scope &scope);

} // namespace mixtune::analyze
