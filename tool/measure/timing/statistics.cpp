#include "tool/measure/timing/statistics.h"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <numeric>

namespace mixtune {
namespace {

// Promoting to long double would only slow the build.
using Binomial =
    boost::math::binomial_distribution<double,
                                       boost::math::policies::policy<boost::math::policies::promote_double<false>>>;

} // namespace

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

Interval sign_test_interval(std::vector<double> values) {
  std::ranges::sort(values);
  const Binomial below_median(static_cast<double>(values.size()), 0.5);
  std::size_t dropped = 0;
  while (2 * cdf(below_median, static_cast<double>(dropped + 1)) <= 1 - confidence_level) ++dropped;
  return {median(values), values[dropped], values[values.size() - 1 - dropped]};
}

double undisturbed(std::vector<double> times) {
  std::ranges::sort(times);
  times.resize((times.size() + 1) / 2);
  return std::accumulate(times.begin(), times.end(), 0.0) / static_cast<double>(times.size());
}

double run_to_run_noise(std::span<const double> times) {
  // Counts as three steps' worth of evidence, so that two lucky runs do not promise a quiet machine.
  constexpr double usual_noise = 0.04;
  constexpr double usual_weight = 3;
  // The median step of normal values is 0.6745 * sqrt(2) of their standard deviation.
  constexpr double step_per_deviation = 0.954;
  std::vector<double> steps;
  for (std::size_t i = 1; i < times.size(); ++i) steps.push_back(std::abs(std::log(times[i] / times[i - 1])));
  if (steps.empty()) return usual_noise;
  const auto weight = static_cast<double>(steps.size());
  return ((weight * median(steps) / step_per_deviation) + (usual_weight * usual_noise)) / (weight + usual_weight);
}

double lowest_pass_rate(int passed, int runs) {
  return Binomial::find_lower_bound_on_p(runs, passed, 1 - confidence_level);
}

} // namespace mixtune
