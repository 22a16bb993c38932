// A strategy narrows what gains time, and leaves the rest wide. In a widening patch, that rest costs lines.
#pragma once

#include "ga/strategy.h"

namespace mixtune {

/// Runs the version of `wide` that keeps the fewest of its units wide and still passes. If that is predicted to be
/// slower, it also runs one that keeps the units which save time. `wide` itself should pass.
void shorten_widening(SearchContext &context, Vector wide);

} // namespace mixtune
