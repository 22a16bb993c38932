// Work that is left undone is no gain. A solver in fp32 may stall, and so stop long before the original does.
#pragma once

#include "ga/search.h"
#include "tool/measure/confirm/confirm.h"

namespace mixtune {

/// Profiles the builder's clean copy, which must be the finalist. Refuses it if a loop that matters stops early, or if
/// it owes its gain to loops that are a little shorter. `original` is the problem of the default build.
void check_work(Project &project, Baseline &timed, const Problem &problem, const Problem &original,
                Confirmation &finalist);

} // namespace mixtune
