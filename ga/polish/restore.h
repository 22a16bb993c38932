// The last pass of every strategy: gives back their precision to the units that earn no time, and ranks the finalists.
#pragma once

#include "ga/strategy.h"

namespace mixtune {

/// Runs at most two more candidates. Returns what SearchResult::finalists holds.
std::vector<int> choose_finalists(SearchContext &context, Evaluator &evaluator);

} // namespace mixtune
