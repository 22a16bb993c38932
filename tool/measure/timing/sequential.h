// Intervals for a median that stay valid although the data are looked at several times, and the taking of more stops
// according to what was seen.
#pragma once

#include "tool/measure/timing/statistics.h"

namespace mixtune {

/// After `count` values, the interval spans them all but the `dropped` smallest and the `dropped` largest.
struct Look {
  int count = 0;
  int dropped = 0;
};

/// Plans the looks for independent values of any distribution. The chance that any of their intervals misses the median
/// is at most `risk`, and half of that on each side. There is always at least one look.
std::vector<Look> plan_looks(double risk);

/// The risk for a search's next finalist. It halves with each one that has been timed, so the chance that any finalist
/// at all gets too high an interval stays under 1 - confidence_level.
double risk_after(int earlier_tries);

/// Takes more than twice as many values as it drops.
Interval median_interval(std::vector<double> values, int dropped);

} // namespace mixtune
