// What a vector is worth: the logarithm of its speedup, less a price for each thing that it rounds and for each line of
// its patch. The search, the polishing climb and the order of the finalists all go by this.
#pragma once

#include "ga/predict/scorer.h"
#include "ga/strategy.h"

namespace mixtune {

double price_of_lines(int lines);
double price_of_widened_lines(int lines);

/// What the utility needs to know of a vector, but for its lines, which take a rewrite to count.
struct Appraisal {
  Vector vector;
  std::size_t key = 0;
  std::vector<int> active; ///< The sources that it rounds.
  Effects effects;
  double price = 0;     ///< Of those.
  bool exposed = false; ///< It narrows a likely hazard.

  /// The utility at this time, before the price of its lines.
  [[nodiscard]] double utility(double time) const;
};

/// By how much a candidate that passes would beat another.
struct Improvement {
  double mean = 0;
  double expected = 0; ///< With a loss counted as nothing, since the other one remains.
};

class Appraiser {
public:
  explicit Appraiser(const SearchContext &context);
  Appraiser(const Appraiser &) = delete;

  [[nodiscard]] const std::vector<Source> &sources() const { return sources_; }

  Appraisal appraise(Vector vector);

  /// Refits the times to the trials that the history has gained.
  void learn();

  [[nodiscard]] const TimeModel &times() const { return times_; }
  [[nodiscard]] const Appraisal &original() const { return original_; }
  [[nodiscard]] const Appraisal &of_trial(int record) const { return trials_[record]; }

  /// At the best guess of its time, and before the price of its lines.
  [[nodiscard]] double utility_of_trial(int record) const;

  /// A lower price counts for nothing here, since the polishing climb gets that without a run for each step.
  [[nodiscard]] Improvement improvement(const Appraisal &candidate, const Appraisal &best) const;

  /// Those that the user has not unpinned. Narrowing any of them has a price.
  [[nodiscard]] const Part &likely_hazards() const { return likely_hazards_; }

private:
  const SearchContext &context_;
  std::vector<Source> sources_;
  std::vector<double> prices_; ///< By source.
  Part likely_hazards_;
  Scorer scorer_;
  TimeModel times_;
  Appraisal original_;
  std::vector<Appraisal> trials_;
};

} // namespace mixtune
