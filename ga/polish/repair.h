// Mends a winner that a held-out or stretched input has turned down, before the search starts over.
#pragma once

#include "ga/strategy.h"

namespace mixtune {

/// Runs a few candidates, each of which is the winner with more of it widened: what costs no time, and what the failing
/// input's profile points at. Returns whether one passed that leaves a search next to nothing to gain.
bool repair(SearchContext &context, const Setback &setback);

} // namespace mixtune
