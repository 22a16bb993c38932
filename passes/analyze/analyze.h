// From a request to its model: reads the build's sources, then its other configurations, and links the facts.
#pragma once

#include "passes/model/stored/json.h"

namespace mixtune::analyze {

/// Throws Error, with Clang's diagnostics as its cause, if a source of the build does not parse.
Model analyze_program(const AnalysisRequest &request);

} // namespace mixtune::analyze
