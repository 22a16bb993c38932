// Runs the original and a candidate on many seeds, for the checks that have `ensemble = true`.
#pragma once

#include "tool/config/seeds.h"
#include "tool/results/ensemble/ensemble.h"
#include "tool/run/runner.h"

namespace mixtune {

struct EnsembleResult {
  std::vector<Comparison> comparisons; ///< One for each ensemble check, unless there is a failure.
  std::string failure;                 ///< A run did not end as the original does, or its numbers could not be read.
};

class EnsembleRuns {
public:
  /// `original` is the program, and `first` a run of it whose files last. Nothing runs yet. The original's runs will
  /// have these `limits`.
  EnsembleRuns(const Config &config, const Input &input, std::filesystem::path original, const RunFiles &first,
               const Limits &limits);

  /// The original runs too, unless these seeds were the last to be used; throws Error (original_failed) if it fails on
  /// one. `limits` are widened for seeds on which the original is slow.
  EnsembleResult compare(Runner &runner, const std::filesystem::path &program, Limits limits, const SeedSet &seeds);

  /// Warns of each check that an unchanged program would often fail, if its runs were independent of the original's.
  /// For a program that seeds itself they must be, so that throws Error (original_failed).
  std::vector<Advice> weigh_noise(Runner &runner);

private:
  /// What the runs of one program gave.
  struct Samples {
    std::vector<Sample> by_check;
    double slowest = 0;
    std::string failure; ///< Why the runs ended early.
  };

  [[nodiscard]] Samples sample(Runner &runner, const std::filesystem::path &program, const Limits &limits,
                               const SeedSet &seeds) const;
  const Samples &original_on(Runner &runner, const SeedSet &seeds);

  std::vector<int> indices_; ///< Of `checks_` among all checks.
  std::vector<EnsembleCheck> checks_;
  std::filesystem::path original_;
  Limits original_limits_;
  std::optional<SeedSet> sampled_;
  Samples originals_;
};

/// The size of the smallest ensemble. It is 0 if there is no ensemble check.
int fewest_runs(const Config &config);

} // namespace mixtune
