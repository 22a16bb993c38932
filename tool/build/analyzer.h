// Runs mixtune-analyze, the only part of the analysis that needs Clang.
#pragma once

#include "passes/model/model.h"
#include "passes/validate/declared/declared_patch.h"
#include "tool/build/builders/outside.h"

namespace mixtune {

/// A file is editable if the tree at `sources` has it too. `libraries` are the user's own. `warnings` receives the
/// analyzer's, as lines for standard error. Throws Error with Clang's diagnostics.
Model run_analyzer(const Recipe &recipe, const std::filesystem::path &sources, std::vector<Library> libraries,
                   const Outside &outside, std::string *warnings, int jobs);

/// Throws Error if the original does not parse. A patched program that does not is a fault.
std::vector<PatchFault> run_validator(const Recipe &recipe, const std::filesystem::path &sources,
                                      const DeclaredPatch &patch, std::vector<Configuration> configurations = {},
                                      int jobs = 1);

} // namespace mixtune
