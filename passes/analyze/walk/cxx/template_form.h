// Whether a function could become a template, with a parameter in place of `double`.
#pragma once

#include "passes/analyze/walk/core/scope.h"

namespace mixtune::analyze {

/// False if a name in it could then need `template` or `typename`, or a type in it could not take that parameter.
bool suits_template(Scope &scope, const FunctionDecl *function);

} // namespace mixtune::analyze
