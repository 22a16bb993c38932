// Measures what the lightest safeguards cost, when they were predicted to be cheap and the search found little.
#pragma once

#include "ga/strategy.h"

namespace mixtune {

/// Runs at most one candidate. If it gains, it joins the finalists: first if it is clearly the fastest, or else last.
void try_without_light_safeguards(SearchContext &context, Evaluator &evaluator, std::vector<int> &finalists);

} // namespace mixtune
