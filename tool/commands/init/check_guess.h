// Turns what the original prints and writes into the [[check]] and [time] tables of a first mixtune.toml.
#pragma once

#include "tool/commands/init/first_runs.h"

namespace mixtune {

/// The tables for the checks as the command line gives them.
std::string plain_checks(const std::vector<Check> &given);

/// Each guess comes with a comment that gives its reason. Throws Error if there is nothing to compare.
std::string guess_checks(FirstRuns &runs, const std::vector<Check> &given);

} // namespace mixtune
