// Ids for variables: file::scope::name, with a suffix only where that is ambiguous.
#pragma once

#include "passes/analyze/link/program.h"

namespace mixtune::analyze {

/// Sorts the variables by place and gives them their ids. `signatures` has one entry for each function.
void name_variables(Model &model, const std::vector<std::string> &signatures);

} // namespace mixtune::analyze
