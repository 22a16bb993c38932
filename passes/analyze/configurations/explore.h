// Reads the project's other configurations into the facts, and pins what the unreadable ones could touch.
#pragma once

#include "passes/analyze/configurations/branches.h"

namespace mixtune::analyze {

/// `index` and `branches` have what the build's own sources gave.
std::vector<Configuration> explore_configurations(const AnalysisRequest &request, HostCompilers &compilers,
                                                  Index &index, Branches &branches);

} // namespace mixtune::analyze
