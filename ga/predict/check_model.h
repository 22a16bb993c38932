// Learns which sources cause one check's error, as in group testing.
//
// Each source has an unknown error, and a trial shows the root of the sum of their squares, give or take a factor of
// two. Belief propagation turns the trials and the profile's guesses into a distribution for each source.
#pragma once

#include "ga/predict/error_sum.h"
#include "passes/dataflow/groups.h"
#include "passes/dataflow/sensitivity.h"

#include <array>

namespace mixtune {

class CheckModel {
public:
  /// Errors are held as thirds of a decade, from a thousandth of the threshold to a million times it.
  static constexpr int levels = 27;
  using Distribution = std::array<double, levels>;

  CheckModel(const std::vector<Source> &sources, const Groups &groups, double tolerance);

  /// Takes effect at the next update(). `error` is a ratio to the threshold. Zero is a pass, and infinity a failure,
  /// whose size is unknown.
  void observe(std::vector<int> active, double error);
  void update();

  /// The chance that a candidate with these active sources passes. `proven` are those of one that has passed.
  [[nodiscard]] double pass_chance(const std::vector<int> &active, const std::vector<int> &proven) const;

  /// For each source, minus the logarithm of the chance that it passes alone.
  [[nodiscard]] const std::vector<double> &risks() const { return risks_; }

  /// For each source, about how much of the squared threshold it takes if it does pass.
  [[nodiscard]] const std::vector<double> &squares() const { return sum_.squares(); }

private:
  struct Observation {
    std::vector<int> active;
    double error = 0;
    Distribution likelihood{};          ///< Of what was seen, for each level of the largest source's error.
    std::vector<Distribution> messages; ///< To each active source.
  };

  [[nodiscard]] Distribution prior(int guess, int shift, double surprise) const;
  [[nodiscard]] int highest_shift() const;
  [[nodiscard]] int fit_shift() const;
  void set_beliefs(int shift);
  std::vector<double> pass_messages(Observation &observation);

  std::vector<int> guesses_; ///< By source: the level that the profile suggests, which may lie off the scale.
  int typical_guess_ = 0;
  std::vector<int> groups_; ///< By source.
  int group_count_ = 0;
  std::vector<double> prominences_; ///< By source, with a mean of one.
  double surprise_ = 0;             ///< The share of sources whose error has nothing to do with their guess.
  std::vector<Observation> observations_;
  std::vector<Distribution> beliefs_;
  std::vector<double> risks_;
  ErrorSum sum_;
  /// By source: the failed observations that it may have caused, with the chance that it did.
  std::vector<std::vector<std::pair<int, double>>> blame_;
};

} // namespace mixtune
