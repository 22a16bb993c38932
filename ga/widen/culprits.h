// Finds few units whose widening makes a failing program pass.
#pragma once

#include "passes/model/ids.h"

#include <functional>
#include <vector>

namespace mixtune {

/// Runs or emulates the program with these units widened.
using PassesWith = std::function<bool(const std::vector<UnitId> &widened)>;

/// Given that none fails and all of `units` passes, returns a set that was seen to pass, or else all of them. It takes
/// about 2 k log(n / k) trials to find k of n (QuickXplain). When `max_trials` run out, the set is larger than need be.
/// Where several sets would do, it prefers the units that come first.
std::vector<UnitId> find_culprits(const std::vector<UnitId> &units, const PassesWith &passes, int max_trials);

} // namespace mixtune
