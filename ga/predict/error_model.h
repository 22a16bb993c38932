// A model of the error for each check, since each may blame other variables, and one for programs that do not end well.
#pragma once

#include "ga/predict/check_model.h"
#include "ga/predict/trial.h"

namespace mixtune {

class ErrorModel {
public:
  ErrorModel(const std::vector<Source> &sources, const Groups &groups, double tolerance);
  ErrorModel(const ErrorModel &) = delete;

  /// Call update() before the next question.
  void observe(const std::vector<int> &active, const Trial &trial);
  void update();

  /// The chance that a candidate with these active sources passes. `proven` are those of one that has passed.
  [[nodiscard]] double pass_chance(const std::vector<int> &active, const std::vector<int> &proven) const;

  /// For each source, minus the logarithm of the chance that it passes its hardest check alone.
  [[nodiscard]] const std::vector<double> &risks() const { return risks_; }

  /// For each source, its risk plus its share of the threshold: what a candidate is rid of if it stays wide.
  [[nodiscard]] const std::vector<double> &burdens() const { return burdens_; }

private:
  /// Those of the checks that a trial has come near to failing, or else of the nearest.
  [[nodiscard]] std::vector<CheckModel *> models_that_matter();

  CheckModel prior_;
  std::vector<CheckModel> checks_;
  std::vector<double> worst_errors_; ///< By check.
  CheckModel ending_;
  bool any_ended_badly_ = false;
  std::vector<CheckModel *> in_use_;
  std::vector<double> risks_;
  std::vector<double> burdens_;
};

} // namespace mixtune
