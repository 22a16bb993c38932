// Predicts the error of many small sources together, which is what decides near a threshold.
//
// The squares of the sources' errors add up. Each starts at a guess, and is scaled until the sums fit the trials whose
// errors were not far over the threshold. What causes a gross failure is for CheckModel to find.
#pragma once

#include <vector>

namespace mixtune {

class ErrorSum {
public:
  /// `error` is a ratio to the threshold. Zero is a pass whose size is unknown. Takes effect at the next fit().
  void observe(const std::vector<int> &active, double error);

  /// `guesses` has the square of each source's error.
  void fit(std::vector<double> guesses);

  /// The chance that these sources pass together, given that none of them fails grossly.
  [[nodiscard]] double pass_chance(const std::vector<int> &active) const;

  [[nodiscard]] const std::vector<double> &squares() const { return squares_; }

private:
  struct Observation {
    std::vector<int> active;
    double square = 0;
  };

  std::vector<Observation> observations_;
  std::vector<double> squares_;
  std::vector<double> unseen_squares_; ///< The same for the sources that no observation has, and zero for the others.
  double optimism_ = 0;                ///< By how much the logarithms of recent errors have passed their predictions.
  double misfit_ = 0;                  ///< Of the logarithms of the observed errors.
};

} // namespace mixtune
