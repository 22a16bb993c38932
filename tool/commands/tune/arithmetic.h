// What `tune` does about changes to the arithmetic, before the search and after it.
#pragma once

#include "tool/measure/confirm/confirm.h"
#include "tool/measure/progress.h"

namespace mixtune {

/// Gives the project the scales and offsets that its profile calls for, and shifts the weights to match.
void choose_frames(Project &project, double tolerance, Weights &weights, Progress &progress);

/// Lists the winner's changes, and times them without its narrowing.
void add_transformations(Project &project, InputSet &inputs, const Confirmation &winner, bool on_cluster,
                         Progress &progress, Outcome &outcome);

} // namespace mixtune
