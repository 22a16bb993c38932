#include "ga/predict/refit.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace mixtune {
namespace {

// The standard deviations of the factors.
constexpr double overall_spread = 0.5;
constexpr double work_spread = 0.3;
constexpr double region_spread = 0.4;
constexpr double unpriced_spread = 0.15;

constexpr double unpriced_gain = 0.1;

/// What code layout and the like do to one candidate's time, and no model can learn.
constexpr double layout_noise = 0.025;

/// A wrong result may have taken another path through the program.
constexpr double inaccurate_noise = 0.08;

constexpr double shortest_time = 0.02;

/// Bounds the cost of a fit for strategies that run thousands of candidates.
constexpr std::size_t most_observations = 500;

/// Scaled so that each correction has unit variance.
std::vector<double> features(const Savings &savings) {
  std::vector<double> features{overall_spread * savings.total, unpriced_spread * savings.unpriced};
  for (const double each : savings.by_work) features.push_back(work_spread * each);
  for (const double each : savings.by_region) features.push_back(region_spread * each);
  for (const double each : savings.unpriced_by_region) features.push_back(unpriced_spread * each);
  return features;
}

double dot(const std::vector<double> &a, const std::vector<double> &b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

void add_scaled(std::vector<double> &to, double factor, const std::vector<double> &from) {
  for (std::size_t i = 0; i < to.size(); ++i) to[i] += factor * from[i];
}

double prior_time(const Savings &savings) { return 1 - savings.total - (unpriced_gain * savings.unpriced); }

} // namespace

/// One step of a Kalman filter.
void TimeModel::observe(const Savings &savings, const Trial &trial) {
  if (!trial.cost || !std::isfinite(trial.error) || explained_.size() == most_observations) return;
  const double noise = std::max(trial.cost_noise, trial.status == TrialStatus::passed ? 0 : inaccurate_noise);
  // A slowdown far past the prediction, from subnormal numbers say, tells little of other candidates.
  const double surprise = std::max(0.0, *trial.cost - std::max(1.1, prior_time(savings)));
  const std::vector<double> seen = features(savings);
  corrections_.resize(seen.size());

  std::vector<double> direction = seen;
  for (const std::vector<double> &each : explained_) add_scaled(direction, -dot(each, seen), each);
  const double variance =
      dot(seen, direction) + std::pow(*trial.cost * std::hypot(noise, layout_noise), 2) + (surprise * surprise);
  add_scaled(corrections_, (*trial.cost - prior_time(savings) - dot(corrections_, seen)) / variance, direction);
  for (double &each : direction) each /= std::sqrt(variance);
  explained_.push_back(std::move(direction));
}

double TimeModel::predict(const Savings &savings) const {
  const double correction = corrections_.empty() ? 0 : dot(corrections_, features(savings));
  return std::max(shortest_time, prior_time(savings) + correction);
}

double TimeModel::estimate(const Savings &savings, const Trial &trial) const {
  const double predicted = predict(savings);
  if (!trial.cost) return predicted;
  // The further a time lies from the prediction, the more likely the model has missed something.
  const double doubt = std::pow(layout_noise, 2) + (std::pow(std::log(*trial.cost / predicted), 2) / 4);
  return std::lerp(predicted, *trial.cost, doubt / (doubt + std::pow(trial.cost_noise, 2)));
}

} // namespace mixtune
