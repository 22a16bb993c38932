// Parses a program before and after a patch, and finds the differences that the patch did not declare.
#pragma once

#include "passes/model/stored/json.h"
#include "passes/validate/declared/declared_patch.h"

namespace mixtune::validate {

/// Throws Error if the original does not parse.
std::vector<PatchFault> validate_patch(const AnalysisRequest &request, const DeclaredPatch &patch);

} // namespace mixtune::validate
