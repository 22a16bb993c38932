// Corrects the cost model from the candidates that were timed, and says how unsure the result is.
//
// Each effect of a vector gets a factor with a normal prior. Their posterior is that of Bayesian linear regression, so
// a noisy time moves them little.
#pragma once

#include "ga/predict/cost.h"
#include "ga/predict/trial.h"

namespace mixtune {

/// What a vector does that may change its time.
struct Effects {
  /// `narrowed` is the share of the time in the variables that it narrows, and `mixed` that in the loops to which it
  /// adds casts. The cost model is known to miss much of both.
  Effects(const Savings &savings = {}, double narrowed = 0, double mixed = 0);

  double modelled;            ///< The time by the cost model alone.
  double expected;            ///< The time before any trial.
  std::vector<double> scaled; ///< Each effect times the spread of its factor.
};

/// Times are relative to the original's.
class TimeModel {
public:
  /// Where the objective is the cost model itself, there is nothing to correct.
  explicit TimeModel(ObjectiveKind objective = ObjectiveKind::time) : exact_(objective == ObjectiveKind::model) {}

  /// Learns from a trial, if its time means anything.
  void observe(const Effects &effects, const Trial &trial);

  [[nodiscard]] double predict(const Effects &effects) const;

  /// The standard deviation of the difference between the times of two vectors.
  [[nodiscard]] double spread(const Effects &one, const Effects &other) const;

  /// The best guess of the time of a candidate that ran: the prediction, unless the measurement clearly differs.
  [[nodiscard]] double estimate(const Effects &effects, const Trial &trial) const;

  /// The relative standard error of the last trial's time.
  [[nodiscard]] double noise() const { return noise_; }

private:
  bool exact_;
  double noise_ = 0;
  std::vector<double> corrections_;
  /// The corrections' covariance is the identity less the outer product of each of these with itself.
  std::vector<std::vector<double>> explained_;
};

} // namespace mixtune
