// The safety net. After the walk, every name and sizeof that it has not followed pins what it refers to. So a construct
// that nobody thought of, such as _Generic or a trait of decltype, keeps its operands as they are.
#pragma once

#include "passes/analyze/walk/core/scope.h"

namespace mixtune::analyze {

void pin_unfollowed(TranslationUnit &unit);

} // namespace mixtune::analyze
