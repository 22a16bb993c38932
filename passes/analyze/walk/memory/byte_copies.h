// A memcpy from one buffer of numbers to another. Where their formats differ, a patch converts the numbers.
#pragma once

#include "passes/analyze/walk/core/calls.h"

namespace mixtune::analyze {

/// Nothing for a copy that cannot convert, which ties its two ends.
std::optional<Result> byte_copy_call(Scope &scope, const CallSite &site);

} // namespace mixtune::analyze
