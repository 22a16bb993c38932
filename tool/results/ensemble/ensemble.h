// A check with `ensemble = true`: it reads a few numbers from each of many runs, and judges their means and spreads.
#pragma once

#include "tool/results/ensemble/equivalence.h"
#include "tool/results/read/source.h"

namespace mixtune {

/// The numbers that a check selects, for each run.
using Sample = std::vector<std::vector<double>>;

/// How an unchanged program would fare if its runs were independent of the original's.
struct Outlook {
  double false_fail_rate = 0;
  std::optional<int> runs_needed;
  std::string noisiest; ///< "the mean of 'energy' at stdout:3"
};

/// The threshold that is reported for an ensemble check when no number differs.
double threshold_of(const Check &check);

/// "about 120 runs", or "over a million runs" for none.
std::string describe_runs(std::optional<int> runs);

class EnsembleCheck {
public:
  /// Finds the selected numbers in one run of the original, whose files must last. Throws Error if there are none, or
  /// too many to hold for `runs` runs.
  EnsembleCheck(const Check &check, const RunFiles &original, int runs);

  /// Throws Error (original_failed) unless the run has as many numbers as that one, and all are finite.
  [[nodiscard]] std::vector<double> read(const RunFiles &run) const;

  /// Both samples come from the same seeds, in the same order.
  [[nodiscard]] Comparison compare(const Sample &original, const Sample &candidate) const;

  [[nodiscard]] Outlook outlook(const Sample &original) const;

  [[nodiscard]] const Check &check() const { return source_.check; }

private:
  struct Number {
    std::uint64_t index = 0;
    std::string place;
    std::string label;
    EnsembleTolerance allowance;

    /// "the mean of 'energy' at stdout:3"
    [[nodiscard]] std::string name(std::string_view statistic) const;
  };

  template <class Visit> void for_each_selected(const RunFiles &run, Visit visit) const;

  CheckSource source_;
  std::vector<Number> numbers_;
};

} // namespace mixtune
