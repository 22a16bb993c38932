// Mends a winner that a held-out input has turned down, before the search starts over.
#pragma once

#include "ga/strategy.h"

namespace mixtune {

/// Runs at most three candidates. Each is the winner with more of what the failing input's profile points at widened,
/// and each is predicted to keep two fifths of its gain.
void repair(SearchContext &context, const Setback &setback);

} // namespace mixtune
