// What widening adds to a strategy: it tries both ends first, and afterwards shortens the winner's patch.
#pragma once

#include "ga/strategy.h"

#include <functional>

namespace mixtune {

/// The problem must have an origin. `explore` runs the strategy, unless the ends settle the search. Gives only the
/// finalists, or the reason why there is none.
SearchResult search_widening(SearchContext &context, Evaluator &evaluator, const std::function<void()> &explore);

} // namespace mixtune
