// Says why a widening patch makes each of its units wide.
#pragma once

#include "ga/search.h"

namespace mixtune {

/// The problem must have an origin.
std::vector<Evidence> explain_widening(const Problem &problem, const Measurements &measured, const Vector &chosen);

} // namespace mixtune
