// The templates of the standard library, Eigen and Thrust. They work in any format, so their arguments are tied to
// each other.
#pragma once

#include "passes/analyze/walk/core/calls.h"

namespace mixtune::analyze {

Result template_call(Scope &scope, const CallSite &site);

} // namespace mixtune::analyze
