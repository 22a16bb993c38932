// Input and output. Files keep their format while the memory behind them changes its own.
#pragma once

#include "passes/analyze/walk/calls.h"

namespace mixtune::analyze {

std::optional<Result> io_call(Scope &scope, const CallSite &site);

} // namespace mixtune::analyze
