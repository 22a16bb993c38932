// What a verdict rests on, where that is not one run of today's source.
#pragma once

#include "tool/measure/outcome.h"

namespace mixtune {

/// Clauses that every report shows right beside the verdict.
std::vector<std::string> describe_basis(const Outcome &outcome, std::size_t most_ranges = 4);

/// "argument 2 from 6 to 6000, but FAILS at 60000"
std::string describe(const HeldRange &range);

} // namespace mixtune
