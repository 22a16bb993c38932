#include "tool/results/ensemble/equivalence.h"

#include <algorithm>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <fmt/format.h>
#include <numeric>
#include <vector>

namespace mixtune {
namespace {

// Promoting to long double would only slow the build.
using Student =
    boost::math::students_t_distribution<double,
                                         boost::math::policies::policy<boost::math::policies::promote_double<false>>>;

/// A spread below this share of the mean's tolerance counts as that share. Round-off in a conserved quantity grows by
/// a factor of 1e9 in fp32, and may still be of no account.
constexpr double negligible_spread = 0.1;

/// How far from the mean of the differences the one more run is taken to lie.
struct Tail {
  double per_mean = 0;    ///< In sizes of that mean. Rounding that shifts every run shifts an ill-conditioned one more.
  double per_extreme = 0; ///< In distances of the farthest run.
  double few_runs = 0;    ///< Fewer than this show less of the tail, so that distance counts in proportion more.

  [[nodiscard]] long double reach(long double mean, long double extreme, std::size_t runs) const {
    return (per_mean * std::abs(mean)) + (per_extreme * extreme * std::max(1.0, few_runs / static_cast<double>(runs)));
  }
};

/// Round figures that keep `false_pass_rate` on the skewed data of docs/benchmarks.md.
constexpr Tail tail_of_mean{.per_mean = 5, .per_extreme = 2, .few_runs = 40};
constexpr Tail tail_of_spread{.per_extreme = 0.5};

/// One value for each run. The type is wide so that the square of any double fits.
using Series = std::vector<long double>;

template <class Term> Series series(std::size_t runs, Term term) {
  Series terms(runs);
  for (std::size_t i = 0; i < runs; ++i) terms[i] = term(i);
  return terms;
}

/// Taken from the first value, so that the mean of equal values is exact.
long double mean(const Series &values) {
  long double sum = 0;
  for (const long double value : values) sum += value - values[0];
  return values[0] + (sum / values.size());
}

long double covariance(const Series &first, const Series &second) {
  const long double first_mean = mean(first);
  const long double second_mean = mean(second);
  long double sum = 0;
  for (std::size_t i = 0; i < first.size(); ++i) sum += (first[i] - first_mean) * (second[i] - second_mean);
  return sum / (first.size() - 1);
}

long double variance(const Series &values) { return covariance(values, values); }

long double farthest_from_mean(const Series &values) {
  const auto [least, most] = std::ranges::minmax(values);
  return std::max(most - mean(values), mean(values) - least);
}

double critical_value(std::size_t runs) {
  return quantile(Student(static_cast<double>(runs - 1)), 1 - false_pass_rate);
}

/// The tolerance is itself estimated from the runs. These terms have it as their mean, and vary as each run moves it.
Series tolerance_terms(const Series &original, const EnsembleTolerance &allowance) {
  const long double centre = mean(original);
  const long double sigma = std::sqrt(variance(original));
  const long double runs = original.size();
  return series(original.size(), [&](std::size_t i) {
    const long double square = (original[i] - centre) * (original[i] - centre) * runs / (runs - 1);
    return allowance.abs + (allowance.rel * (centre < 0 ? -original[i] : original[i])) +
           (sigma == 0 ? 0 : allowance.sigmas * (sigma + (square / sigma)) / 2);
  });
}

/// How far Student's interval reaches past the mean of `runs` values with this deviation, once another lies `reach`
/// beyond that mean.
long double margin(long double deviation, long double reach, std::size_t runs, double critical) {
  const long double count = runs;
  const long double squares = (deviation * deviation * (count - 1)) + (reach * reach * count / (count + 1));
  return (reach / (count + 1)) + (critical * std::sqrt(squares / count / (count + 1)));
}

Series residuals_of(const Series &shifts, const Series &scales) {
  const long double ratio = mean(shifts) / mean(scales);
  return series(shifts.size(), [&](std::size_t i) { return shifts[i] - (ratio * scales[i]); });
}

/// The upper end of Fieller's interval for the ratio of the means, with one more run. The scales have a mean of 1.
long double upper_end(Series shifts, Series scales) {
  const long double extreme = farthest_from_mean(residuals_of(shifts, scales));
  shifts.push_back(mean(shifts) + tail_of_mean.reach(mean(shifts), extreme, shifts.size()));
  scales.push_back(1);
  const Series residuals = residuals_of(shifts, scales);
  // The ends are at ratio + h, where h * h = k * variance(residuals - h * scales).
  const long double k = std::pow(critical_value(shifts.size()), 2) / static_cast<double>(shifts.size());
  const long double a = 1 - (k * variance(scales));
  const long double b = k * covariance(residuals, scales);
  return a > 0 ? mean(shifts) + ((std::sqrt((b * b) + (a * k * variance(residuals))) - b) / a) : HUGE_VALL;
}

/// Of the mean difference divided by the tolerance.
StatisticChange change_of_mean(const Series &original, const Series &candidate, const Series &tolerances) {
  StatisticChange change{static_cast<double>(mean(original)), static_cast<double>(mean(candidate))};
  if (original == candidate) return change;
  const long double tolerance = mean(tolerances);
  if (tolerance <= 0) return {change.original, change.candidate, HUGE_VAL, HUGE_VAL, 0, HUGE_VAL};
  const std::size_t runs = original.size();
  const Series shifts = series(runs, [&](std::size_t i) { return (candidate[i] - original[i]) / tolerance; });
  const Series scales = series(runs, [&](std::size_t i) { return tolerances[i] / tolerance; });
  const Series mirrored = series(runs, [&](std::size_t i) { return -shifts[i]; });
  change.seen = static_cast<double>(std::abs(mean(shifts)));
  change.bound = static_cast<double>(std::max(upper_end(shifts, scales), upper_end(mirrored, scales)));
  change.least = change.seen - static_cast<double>(margin(std::sqrt(variance(residuals_of(shifts, scales))), 0, runs,
                                                          critical_value(runs + 1)));
  change.noise = static_cast<double>(std::sqrt(variance(shifts) + variance(scales)));
  return change;
}

Series distances_from_median(const Series &values) {
  Series sorted = values;
  std::ranges::sort(sorted);
  const long double median = (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
  return series(values.size(), [&](std::size_t i) { return std::abs(values[i] - median); });
}

/// An interval for the logarithm of the ratio of the spreads, by the delta method.
StatisticChange change_of_spread(const Series &original, const Series &candidate, long double tolerance,
                                 double factor) {
  const Series before = distances_from_median(original);
  const Series after = distances_from_median(candidate);
  StatisticChange change{static_cast<double>(mean(before)), static_cast<double>(mean(after))};
  if (before == after) return change;
  const long double old_spread = std::max(mean(before), negligible_spread * tolerance);
  const long double new_spread = std::max(mean(after), negligible_spread * tolerance);
  if (old_spread == 0 || new_spread == 0) return {change.original, change.candidate, HUGE_VAL, HUGE_VAL, 0, HUGE_VAL};
  const std::size_t runs = original.size();
  const Series terms = series(runs, [&](std::size_t i) { return (after[i] / new_spread) - (before[i] / old_spread); });
  change.seen = static_cast<double>(std::abs(std::log(new_spread / old_spread)) / std::log(factor));
  change.noise = static_cast<double>(std::sqrt(variance(terms)) / std::log(factor));
  const long double reach = tail_of_spread.reach(0, farthest_from_mean(terms), runs) / std::log(factor);
  change.bound = change.seen + static_cast<double>(margin(change.noise, reach, runs, critical_value(runs + 1)));
  change.least = change.seen - static_cast<double>(margin(change.noise, 0, runs, critical_value(runs + 1)));
  return change;
}

/// How often a change that is truly zero passes, for normal data.
double pass_rate(double noise, const Tail &tail, int runs, double critical) {
  if (noise == 0) return 1;
  if (!std::isfinite(noise)) return 0;
  // The farthest of the runs is beyond this in about one ensemble in three.
  const Student student(runs - 1);
  const double extreme = noise * quantile(boost::math::normal(), 1 - (0.2 / runs));
  double passes = 0;
  double fails = 1;
  for (int step = 0; step < 16; ++step) {
    const double seen = std::midpoint(passes, fails);
    (seen + margin(noise, tail.reach(seen, extreme, runs), runs, critical) <= 1 ? passes : fails) = seen;
  }
  return (2 * cdf(student, passes * std::sqrt(runs) / noise)) - 1;
}

} // namespace

Equivalence test_equivalence(std::span<const double> original, std::span<const double> candidate,
                             const EnsembleTolerance &allowance) {
  const Series before(original.begin(), original.end());
  const Series after(candidate.begin(), candidate.end());
  const Series tolerances = tolerance_terms(before, allowance);
  return {change_of_mean(before, after, tolerances),
          change_of_spread(before, after, mean(tolerances), allowance.spread)};
}

Noise noise_of_independent_runs(std::span<const double> original, const EnsembleTolerance &allowance) {
  const Series values(original.begin(), original.end());
  if (variance(values) == 0) return {};
  const Series tolerances = tolerance_terms(values, allowance);
  const Series distances = distances_from_median(values);
  const long double tolerance = std::max(0.0L, mean(tolerances));
  const long double spread = std::max(mean(distances), negligible_spread * tolerance);
  return {static_cast<double>(std::sqrt((2 * variance(values)) + variance(tolerances)) / tolerance),
          static_cast<double>(std::sqrt(2 * variance(distances)) / spread / std::log(allowance.spread))};
}

double false_fail_rate(std::span<const Noise> noises, int runs) {
  const double critical = critical_value(runs + 1);
  double all_pass = 1;
  for (const Noise &noise : noises)
    all_pass *=
        pass_rate(noise.mean, tail_of_mean, runs, critical) * pass_rate(noise.spread, tail_of_spread, runs, critical);
  return 1 - all_pass;
}

std::optional<int> runs_needed(std::span<const Noise> noises) {
  int too_few = 2;
  int enough = 1'000'000;
  if (false_fail_rate(noises, enough) > wanted_false_fail_rate) return std::nullopt;
  while (too_few + 1 < enough) {
    const int middle = std::midpoint(too_few, enough);
    (false_fail_rate(noises, middle) > wanted_false_fail_rate ? too_few : enough) = middle;
  }
  return enough;
}

double unseen_fault_rate(int runs) { return 1 - std::pow(false_pass_rate, 1.0 / runs); }

std::string describe_unseen(int runs) {
  return fmt::format("only means and spreads over {} runs were compared: a fault that is rarer than one run in {:.0f} "
                     "may have gone unseen, however large it is",
                     runs, std::floor(1 / unseen_fault_rate(runs)));
}

} // namespace mixtune
