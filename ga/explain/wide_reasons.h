// Why units stay wide, in few enough words for a comment in the patch.
#pragma once

#include "ga/search.h"

namespace mixtune {

/// By unit. Each reason is a pin, a hazard that the search kept wide, or a run that failed for that unit alone. An
/// estimate is no reason, so many are empty. None has a line or a figure, which would go stale in the source.
std::vector<std::string> find_wide_reasons(const Problem &problem, const Measurements &measured);

} // namespace mixtune
