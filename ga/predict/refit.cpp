#include "ga/predict/refit.h"

#include "ga/predict/parameters.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace mixtune {
namespace {

double dot(const std::vector<double> &a, const std::vector<double> &b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

void add_scaled(std::vector<double> &to, double factor, const std::vector<double> &from) {
  for (std::size_t i = 0; i < from.size(); ++i) to[i] += factor * from[i];
}

/// The standard error of a trial's time.
double time_error(const Trial &trial) {
  using namespace parameters;
  const double noise = std::max(trial.cost_noise, trial.status == TrialStatus::passed ? 0 : inaccurate_noise);
  return std::hypot(std::min(*trial.cost, longest_time) * std::hypot(noise, layout_noise),
                    std::clamp(2 * (*trial.cost - 1), 0.0, disturbance));
}

} // namespace

Effects::Effects(const Savings &savings, double narrowed, double mixed) : modelled(1 - savings.total) {
  using namespace parameters;
  expected = modelled - (unpriced_gain * savings.unpriced) + (mixed_loss * mixed);
  // A gain that fails to appear says nothing of a loss, which would else be hoped to turn into a gain.
  double gains = 0;
  for (const double each : savings.by_region) gains += std::max(0.0, each);
  scaled = {overall_spread * gains, unpriced_spread * savings.unpriced, narrowed_spread * narrowed,
            mixed_spread * mixed};
  for (const double each : savings.by_work) scaled.push_back(work_spread * each);
  for (std::size_t r = 0; r < savings.by_region.size(); ++r)
    scaled.push_back((region_spread * savings.by_region[r]) + (unpriced_spread * savings.unpriced_by_region[r]));
}

/// One step of a Kalman filter.
void TimeModel::observe(const Effects &effects, const Trial &trial) {
  if (exact_ || !trial.cost || !std::isfinite(trial.error) || explained_.size() == parameters::most_timed_trials)
    return;
  noise_ = std::hypot(trial.cost_noise, parameters::layout_noise);
  corrections_.resize(effects.scaled.size());
  std::vector<double> direction = effects.scaled;
  for (const std::vector<double> &each : explained_) add_scaled(direction, -dot(each, effects.scaled), each);
  const double variance = dot(effects.scaled, direction) + std::pow(time_error(trial), 2);
  const double seen = std::min(*trial.cost, std::max(effects.expected, parameters::longest_time));
  add_scaled(corrections_, (seen - effects.expected - dot(corrections_, effects.scaled)) / variance, direction);
  for (double &each : direction) each /= std::sqrt(variance);
  explained_.push_back(std::move(direction));
}

double TimeModel::predict(const Effects &effects) const {
  return std::max(parameters::shortest_time,
                  exact_ ? effects.modelled : effects.expected + dot(corrections_, effects.scaled));
}

double TimeModel::spread(const Effects &one, const Effects &other) const {
  if (exact_) return 0;
  std::vector<double> difference = one.scaled;
  add_scaled(difference, -1, other.scaled);
  double variance = dot(difference, difference);
  for (const std::vector<double> &each : explained_) variance -= std::pow(dot(each, difference), 2);
  return std::sqrt(std::max(0.0, variance));
}

double TimeModel::estimate(const Effects &effects, const Trial &trial) const {
  const double predicted = predict(effects);
  if (exact_ || !trial.cost) return predicted;
  // The further a time lies from the prediction, the more likely the model has missed something.
  const double variance = std::pow(time_error(trial), 2);
  const double missed =
      std::max(0.0, std::pow(*trial.cost - predicted, 2) - (std::pow(parameters::significant, 2) * variance));
  return std::lerp(predicted, *trial.cost, missed / (missed + variance));
}

} // namespace mixtune
