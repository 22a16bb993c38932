// What the control and the machine's load say about timed pairs, and how much wider they make an interval.
#pragma once

#include "tool/measure/timing/speedup.h"

namespace mixtune {

/// Whether other work may have changed this pair's ratio. It goes by the load alone, never by the ratio.
bool is_disturbed(const TimedPair &pair);

/// Whether each build's readings agree so closely that no load can have touched them.
bool are_steady(std::span<const TimedPair> pairs);

/// The factor by which to widen each end of an interval that rests on these pairs, disturbed ones included.
double allowance_for_load(std::span<const TimedPair> pairs);

/// Fills in `others` and `waiting`.
void summarize_load(std::span<const TimedPair> pairs, TimingConditions &conditions);

/// Fills in `control`, `control_rounds` and `widened_for_control`.
void compare_builds(std::span<const TimedPair> pairs, TimingConditions &conditions);

} // namespace mixtune
