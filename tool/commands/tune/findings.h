// Turns what a search and its confirmation found into the plain data that the reports are made from.
#pragma once

#include "tool/commands/tune/rounds.h"

namespace mixtune {

/// All of the outcome but how the project was named on the command line. `float_build` is what selects
/// `project`, if that is not the default build.
Outcome gather_findings(const Project &project, InputSet &inputs, SearchEvaluator &evaluator, const Problem &problem,
                        const SearchOptions &options, const Conclusion &conclusion,
                        const std::optional<BuildVariant> &float_build);

} // namespace mixtune
