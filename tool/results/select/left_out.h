// A number that changes from run to run is left out of its check, which is right for a time and wrong for a result.
// Two runs under a scripted clock (runtime/false_clock.c) tell them apart.
#pragma once

#include "tool/results/select/survey.h"

namespace mixtune {

struct ScriptedRuns {
  RunFiles first;
  RunFiles faster; ///< Its clock has three times the tick, and it holds more memory.
};

/// The numbers that the survey leaves out and that repeat under a scripted clock, as a result that the clock seeds
/// does. Throws Error (original_failed) for a real number that neither repeats nor is a time, a speed or a footprint.
NumberSet find_repeatable(const CheckSource &source, const Survey &survey, std::span<const RunFiles> runs,
                          const std::optional<ScriptedRuns> &scripted);

} // namespace mixtune
