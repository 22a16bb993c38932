// Whether the text of a loop can be repeated for lanes, also in the configurations that are not being read.
#pragma once

#include "passes/analyze/walk/arithmetic/straight_loops.h"

namespace mixtune::analyze {

/// The site of the loop's head, without its subject. `mentions` says how often the syntax tree has each sum's name.
std::optional<SiteFact> lane_loop_site(Scope &scope, const StraightLoop &loop,
                                       const std::map<std::string, int> &mentions);

} // namespace mixtune::analyze
