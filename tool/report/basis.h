// What a verdict rests on, where that is not one run of today's source.
#pragma once

#include "tool/measure/outcome.h"

namespace mixtune {

/// Clauses that every report shows right beside the verdict.
std::vector<std::string> describe_basis(const Outcome &outcome);

} // namespace mixtune
