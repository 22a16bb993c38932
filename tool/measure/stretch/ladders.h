// Where a number is moved to: by factors of ten, toward round bounds, and to nearby values.
#pragma once

#include <optional>
#include <vector>

namespace mixtune {

/// A value at which a patch held.
struct Rung {
  double value = 0;
  double seconds = 0; ///< The original's.
  double error = 0;   ///< Over the threshold.
};

/// Ever further values in one direction. The climb ends at the first that does not hold.
struct Ladder {
  std::vector<double> ahead;
  int rank = 0;           ///< Lower ones go first. It rises with each rung.
  std::vector<Rung> held; ///< The given value first.
};

std::vector<Ladder> whole_ladders(double value);
std::vector<Ladder> real_ladders(double value);

/// What the original should take at this value, by a power law through the last rungs.
double predict_seconds(const Ladder &ladder, double value);

/// The ladder's next value, drawn back until the original should take at most `seconds`. One that takes far longer than
/// the given input is only run where the error's growth predicts a failure. Empty if the climb is over.
std::optional<double> next_value(const Ladder &ladder, double seconds, bool whole);

/// How many times as large or as small as the given value the other is. Infinite if either is zero.
double factor_between(double given, double other);

} // namespace mixtune
