#include "tool/compare/equivalence.h"

#include <algorithm>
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

/// Fieller's interval for the mean difference divided by the tolerance.
StatisticChange change_of_mean(const Series &original, const Series &candidate, const Series &tolerances) {
  StatisticChange change{static_cast<double>(mean(original)), static_cast<double>(mean(candidate))};
  if (original == candidate) return change;
  const long double tolerance = mean(tolerances);
  if (tolerance <= 0) return {change.original, change.candidate, HUGE_VAL, HUGE_VAL, HUGE_VAL};
  const std::size_t runs = original.size();
  const Series shifts = series(runs, [&](std::size_t i) { return (candidate[i] - original[i]) / tolerance; });
  const Series scales = series(runs, [&](std::size_t i) { return tolerances[i] / tolerance; });
  const long double ratio = mean(shifts);
  const Series residuals = series(runs, [&](std::size_t i) { return shifts[i] - (ratio * scales[i]); });
  change.seen = static_cast<double>(std::abs(ratio));
  change.noise = static_cast<double>(std::sqrt(variance(shifts) + variance(scales)));

  // The ends are at ratio + h, where h * h = k * variance(residuals - h * scales).
  const long double k = std::pow(critical_value(runs), 2) / static_cast<double>(runs);
  const long double a = 1 - (k * variance(scales));
  const long double b = k * covariance(residuals, scales);
  const long double half_width = std::sqrt((b * b) + (a * k * variance(residuals))) / a;
  change.bound = a > 0 ? static_cast<double>(std::abs(ratio - (b / a)) + half_width) : HUGE_VAL;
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
  if (old_spread == 0 || new_spread == 0) return {change.original, change.candidate, HUGE_VAL, HUGE_VAL, HUGE_VAL};
  const std::size_t runs = original.size();
  const Series terms = series(runs, [&](std::size_t i) { return (after[i] / new_spread) - (before[i] / old_spread); });
  change.seen = static_cast<double>(std::abs(std::log(new_spread / old_spread)) / std::log(factor));
  change.noise = static_cast<double>(std::sqrt(variance(terms)) / std::log(factor));
  change.bound = change.seen + (critical_value(runs) * change.noise / std::sqrt(runs));
  return change;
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

Equivalence noise_of_independent_runs(std::span<const double> original, const EnsembleTolerance &allowance) {
  const Series values(original.begin(), original.end());
  if (variance(values) == 0) return {};
  const Series tolerances = tolerance_terms(values, allowance);
  const Series distances = distances_from_median(values);
  const long double tolerance = std::max(0.0L, mean(tolerances));
  const long double spread = std::max(mean(distances), negligible_spread * tolerance);
  return {{.noise = static_cast<double>(std::sqrt((2 * variance(values)) + variance(tolerances)) / tolerance)},
          {.noise = static_cast<double>(std::sqrt(2 * variance(distances)) / spread / std::log(allowance.spread))}};
}

double false_fail_rate(std::span<const double> noises, int runs) {
  const Student student(runs - 1);
  const double critical = critical_value(runs);
  double all_pass = 1;
  for (const double noise : noises)
    if (noise > 0) all_pass *= std::max(0.0, 1 - (2 * cdf(student, critical - (std::sqrt(runs) / noise))));
  return 1 - all_pass;
}

std::optional<int> runs_needed(std::span<const double> noises) {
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
