// Tests whether one number keeps its mean and its spread over many runs. These are tests of equivalence: each passes
// only if a whole confidence interval lies inside what is allowed, so that noise can only make it fail. The runs of a
// skewed program often lack its tail, so each interval is taken as if one more run had been worse than all of them.
#pragma once

#include <optional>
#include <span>
#include <string>

namespace mixtune {

/// How often a change that is exactly as large as allowed passes. It is the level of each one-sided test.
constexpr double false_pass_rate = 0.05;

/// How often an unchanged program may fail with the number of runs that runs_needed() gives.
constexpr double wanted_false_fail_rate = 0.01;

/// The mean may move by abs + rel * |mean| + sigmas * standard deviation, where both are the original's.
struct EnsembleTolerance {
  double rel = 0;
  double abs = 0;
  double sigmas = 0;
  double spread = 2; ///< The factor by which the spread may grow or shrink.
};

/// The standard error of a change, times the square root of the number of runs.
struct Noise {
  double mean = 0;
  double spread = 0;
};

/// One statistic of the two programs. Changes are multiples of what is allowed.
struct StatisticChange {
  double original = 0;
  double candidate = 0;
  double seen = 0;  ///< The size of the change in these runs.
  double bound = 0; ///< The largest size that they leave possible. It passes if this is at most 1.
  double least = 0; ///< The smallest, which may be below 0.
  double noise = 0; ///< As in Noise.
};

struct Equivalence {
  StatisticChange mean;
  StatisticChange
      spread; ///< The mean distance from the median, which heavy tails disturb less than a standard deviation.
};

/// The two lists have one finite value for each seed, in one order. The pairs need not be correlated, but the
/// intervals are the narrower the more they are.
Equivalence test_equivalence(std::span<const double> original, std::span<const double> candidate,
                             const EnsembleTolerance &allowance);

/// What it would be for an unchanged program whose runs are independent of these.
Noise noise_of_independent_runs(std::span<const double> original, const EnsembleTolerance &allowance);

/// How often an unchanged program fails some test, where these are the numbers' noises. It errs on the high side for
/// tests that are correlated.
double false_fail_rate(std::span<const Noise> noises, int runs);

/// The runs that bring that down to `wanted_false_fail_rate`. Empty if a million do not.
std::optional<int> runs_needed(std::span<const Noise> noises);

/// A fault that strikes this share of runs is missing from `false_pass_rate` of the ensembles, however large it is.
double unseen_fault_rate(int runs);

/// The same as a clause, for a verdict.
std::string describe_unseen(int runs);

} // namespace mixtune
