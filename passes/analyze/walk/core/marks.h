// Notes the text through which a size or a timer could be inflated. Linking decides which integers are sizes.
#pragma once

#include "passes/analyze/walk/core/calls.h"

namespace mixtune::analyze {

/// The text of an integer, if all that it may be can be marked at once.
std::optional<Range> markable_range(Scope &scope, const Expr *integer);

/// Marks the call if it reads a timer that cannot be falsified from outside the program.
void mark_timer(Scope &scope, const CallSite &site);

} // namespace mixtune::analyze
