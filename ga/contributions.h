// Measures where error comes from: emulated runs narrow one part of the program at a time.
//
// A part is one buffer, or the temporaries of one function, or the other single numbers of one scope.
#pragma once

#include "ga/history.h"

namespace mixtune {

/// Measures the hottest parts of what `bold` narrows, and divides those that fail. The results go into the history.
void measure_contributions(const Problem &problem, const CostModel &cost, History &history, const Vector &bold);

/// The contributions of parts that together make up `chosen`. Those that could not be measured are left out.
std::vector<Contribution> measure_error_budget(const Problem &problem, Evaluator &evaluator, const Vector &chosen);

} // namespace mixtune
