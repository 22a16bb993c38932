// Measures a speedup from fresh runs in random order, with a control, and allows for other work on the machine.
#pragma once

#include "support/process/load.h"
#include "tool/measure/outcome.h"
#include "tool/measure/timing/timer.h"

#include <functional>
#include <random>

namespace mixtune {

/// A run of the original and a run of the tuned program, made one after the other.
struct TimedPair {
  Reading original;
  Reading tuned;
  double original_wall = 0;
  double tuned_wall = 0;
  Load load;
  bool second_build = false; ///< The original's run was that of its second build, the control.
};

/// How to take a pair.
struct PairOrder {
  bool second_build = false;
  bool tuned_first = false;
};

struct Speedup {
  SpeedupInterval interval;
  int pairs = 0;
  double original_seconds = 0;
  double tuned_seconds = 0;
  /// The program's own timer showed a saving that the whole runs rule out, so these figures are for whole runs.
  bool timer_distrusted = false;
  TimingConditions conditions;
};

struct SpeedupGoal {
  double min_gain = 1;
  int earlier_tries = 0; ///< The finalists of this search that have been timed already.
};

/// The interval leaves out the `dropped` lowest and highest ratios, and is widened if the control shows a difference.
Speedup estimate_speedup(std::span<const TimedPair> pairs, int dropped);

/// Takes pairs until their interval is narrow and clear of `min_gain`, or more would cost too much.
Speedup sample_speedup(const std::function<TimedPair(PairOrder)> &take_pair, const SpeedupGoal &goal,
                       std::mt19937_64 &random);

struct TimedPrograms {
  std::filesystem::path original;
  std::filesystem::path second_build; ///< Of the original.
  std::filesystem::path tuned;
};

/// Empty if a run ended otherwise than the original's first did, or gave no time.
std::optional<Speedup> measure_speedup(Baseline &baseline, const Timer &timer, const TimedPrograms &programs,
                                       const SpeedupGoal &goal);

} // namespace mixtune
