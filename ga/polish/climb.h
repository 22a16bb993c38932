// The end of every strategy: one climb takes out of the winner what does not pay its price, and the finalists are
// ranked.
#pragma once

#include "ga/strategy.h"

namespace mixtune {

/// Runs at most two more candidates. Returns what SearchResult::finalists holds.
std::vector<int> choose_finalists(SearchContext &context, Evaluator &evaluator);

} // namespace mixtune
