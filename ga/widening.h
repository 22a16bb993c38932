// The search in reverse: the cheapest units to widen, so that a program agrees with its widened copy.
#pragma once

#include "ga/strategy.h"

namespace mixtune {

/// The evaluator judges candidates against the widened copy. They are ranked by the cost model alone.
/// Gives only the finalist, or the reason why there is none.
SearchResult search_widening(SearchContext &context, Evaluator &evaluator);

std::vector<Evidence> explain_widening(const Problem &problem, const Measurements &measured, const Vector &chosen);

} // namespace mixtune
