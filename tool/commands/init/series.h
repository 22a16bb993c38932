// Sums up the real numbers of one result, by their labels, columns or datasets.
#pragma once

#include "tool/commands/init/first_runs.h"
#include "tool/results/read/source.h"

#include <cmath>

namespace mixtune {

/// A number has faded when it is below this share of the largest in its series.
constexpr double faded = 1e-6;

/// One printed number, and enough to find it again on its line.
struct Sighting {
  std::string place;
  std::string text;
  double value = 0;
};

/// The numbers with one name. Those without any are told apart by their position on a line.
struct Series {
  std::string name; ///< As `quantities` would name it. May be empty.
  bool in_array = false;
  bool in_column = false;
  std::uint64_t count = 0;
  std::uint64_t unfaded = 0;  ///< The count up to the last that has not faded beside those before it.
  double largest = 0;         ///< These two are sizes.
  double smallest = HUGE_VAL; ///< Zeros aside, which are exact as a rule.
  double lowest = 0;          ///< These two are values, or 0 if that lies beyond them.
  double highest = 0;

  /// How they move in the run that rounds upwards, other than by the rounding of their last printed digit.
  double largest_shift = 0;
  double failing_shift = 0;       ///< The largest among those that move by more than the check allows.
  bool lost_to_round_off = false; ///< The last that is not zero moves by over a tenth.
  Sighting last;
  const SelfTest *test = nullptr; ///< Set if the program itself holds these numbers to a bound.
};

struct ResultSummary {
  std::vector<Series> series;   ///< Leaves out what varies or what a clock reaches.
  std::uint64_t integers = 0;   ///< The same.
  std::vector<Sighting> timers; ///< The numbers that grow with the speed of a clock.
};

/// Throws Error (original_failed) if the result cannot be read, or if its layout varies.
ResultSummary summarise(CheckSource &source, const FirstRuns &runs);

} // namespace mixtune
