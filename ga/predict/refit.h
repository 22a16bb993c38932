// Corrects the cost model from the candidates that were timed.
//
// Each region's and each kind of work's predicted savings get a factor, with a normal prior around one. The factors'
// posterior mean is that of Bayesian linear regression, so a noisy time moves them little.
#pragma once

#include "ga/predict/cost.h"
#include "ga/predict/trial.h"

namespace mixtune {

class TimeModel {
public:
  /// Learns from a trial, if its time means anything.
  void observe(const Savings &savings, const Trial &trial);

  /// Relative to the original's.
  [[nodiscard]] double predict(const Savings &savings) const;

  /// The best guess of the time of a candidate that ran: between its measured time and the prediction.
  [[nodiscard]] double estimate(const Savings &savings, const Trial &trial) const;

private:
  std::vector<double> corrections_;
  /// The corrections' covariance is the identity less the outer product of each of these with itself.
  std::vector<std::vector<double>> explained_;
};

} // namespace mixtune
