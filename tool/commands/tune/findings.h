// Turns what a search and its confirmation found into the plain data that the reports are made from.
#pragma once

#include "tool/commands/tune/rounds.h"

namespace mixtune {

/// All of the outcome but how the project was named on the command line.
Outcome gather_findings(const Project &project, InputSet &inputs, SearchEvaluator &evaluator, const Problem &problem,
                        const SearchOptions &options, const Conclusion &conclusion);

} // namespace mixtune
