// Finds the functions that could work on narrow copies of their buffers. Linking decides whether they need to.
#pragma once

#include "passes/analyze/walk/scope.h"

namespace mixtune::analyze {

/// Call it after walking the function's body. `text` is that of its definition.
void offer_working_copies(Scope &scope, const FunctionDecl *function, Declaration text);

} // namespace mixtune::analyze
