// Predicts whether a candidate passes, from samples of the errors that would explain the trials so far.
//
// Each check has samples of its own, since it may blame other variables. Ending well counts as one more check.
#pragma once

#include "ga/predict/error_chain.h"
#include "ga/predict/trial.h"
#include "passes/dataflow/groups.h"
#include "passes/dataflow/sensitivity.h"

namespace mixtune {

class ErrorModel {
public:
  ErrorModel(const std::vector<Source> &sources, const Groups &groups, double tolerance);
  ErrorModel(const ErrorModel &) = delete;

  void observe(const std::vector<int> &active, const Trial &trial);

  /// Call it before the first question, and after observing.
  void update();

  /// The chance that a candidate with these active sources passes.
  [[nodiscard]] double pass_chance(const std::vector<int> &active) const;

  /// For each source, the share of its hardest check that it is expected to take alone, as a square of at most one.
  [[nodiscard]] const std::vector<double> &burdens() const { return burdens_; }

private:
  struct Check : CheckErrors {
    double worst = 0;
    std::vector<ErrorChain> chains;
    std::vector<float> squares; ///< For each cause, its samples. Empty while the check steers nothing.
  };

  [[nodiscard]] std::vector<int> causes_of(const std::vector<int> &active) const;
  void sample(Check &check) const;

  ErrorCauses causes_;
  std::vector<int> group_causes_; ///< By source.
  std::vector<Check> checks_;     ///< The first is for ending well.
  std::vector<double> burdens_;
  int trials_ = 0;
  int unheard_ = 1; ///< The trials since the last update. At first, the prior counts as one.
};

} // namespace mixtune
