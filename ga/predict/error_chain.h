// A Markov chain over the explanations of one check's errors.
//
// A trial's squared error is the sum of those of its causes. Each source is a cause, whose ordinary error lies near the
// profile's guess. A few causes also have a surprise, which is an error of any size. A group is a cause that has only
// surprises, and any of its sources brings it in.
#pragma once

#include <random>
#include <vector>

namespace mixtune {

/// What the chains of all checks share. The causes are the sources, and then the groups.
struct ErrorCauses {
  std::vector<std::normal_distribution<double>::param_type> guesses; ///< By source, in decades above the threshold.
  std::vector<double> prominences;      ///< By cause, as running sums: the odds that a surprise is there.
  std::vector<std::vector<int>> trials; ///< By cause: those that had it.
};

/// What the trials showed of one check.
struct CheckErrors {
  /// By trial, as ratios to the threshold. Zero is a pass and infinity a failure of unknown size, and NaN says nothing.
  std::vector<double> errors;
  std::vector<double> ceilings; ///< By cause: the largest square that those leave possible.
};

class ErrorChain {
public:
  /// Starts at a draw from the prior. `causes` must outlive the chain.
  ErrorChain(const ErrorCauses &causes, unsigned seed);

  /// Takes in the trials so far, and drops what they rule out. `check` must last until the next call.
  void hear(const CheckErrors &check);

  /// Takes steps by the rule of Metropolis and Hastings.
  void walk(int steps);

  /// Writes the square of each cause's error as the next trial might show it, `stride` numbers apart.
  void write(float *squares, std::size_t stride);

private:
  struct Surprise {
    std::size_t cause = 0;
    double square = 0;
  };

  /// One trial's predicted square, and how badly that fits.
  struct Fit {
    double ordinary = 0;
    double surprising = 0;
    double misfit = 1;
  };

  double uniform() { return std::uniform_real_distribution<double>()(random_); }
  std::size_t draw_cause();
  void add(std::size_t cause, double Fit::*part, double square);
  bool accept(double prior_odds, double shift, double scatter);
  void change_ordinary();
  void change_surprises();

  const ErrorCauses *causes_;
  const CheckErrors *check_ = nullptr;
  std::mt19937_64 random_;
  std::normal_distribution<double> normal_;
  double shift_;                 ///< Of all ordinary errors, in decades.
  double scatter_;               ///< Of a trial around its prediction, likewise.
  std::vector<double> ordinary_; ///< By source: squares, before the shift.
  std::vector<Surprise> surprises_;
  std::vector<Fit> fits_;     ///< By trial.
  std::vector<Fit> proposal_; ///< The same, after the step at hand.
};

} // namespace mixtune
