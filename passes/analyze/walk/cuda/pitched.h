// Memory whose rows lie a number of bytes apart. A pitch counts as a sizeof of its buffer.
#pragma once

#include "passes/analyze/walk/core/calls.h"

namespace mixtune::analyze {

/// cudaMallocPitch and the calls on two-dimensional memory.
std::optional<Result> pitched_call(Scope &scope, const CallSite &site);

} // namespace mixtune::analyze
