// Math functions, which run in the format of their arguments: by overloading, or by a change of name.
#pragma once

#include "passes/analyze/walk/core/calls.h"

namespace mixtune::analyze {

std::optional<Result> math_call(Scope &scope, const CallSite &site);
/// Whether the project writes it out for float and for double, around one math function. Calls treat it as that.
bool wraps_math(Scope &scope, const FunctionDecl *function);
/// Makes the name of a math function whose address is taken follow the slot. False for any other function.
bool bind_math_name(Scope &scope, const FunctionDecl *target, const Expr *name, SlotId slot);

} // namespace mixtune::analyze
