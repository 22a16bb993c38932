// Sums up the real numbers of one result, by their labels, columns or datasets.
#pragma once

#include "tool/compare/source.h"
#include "tool/init/first_runs.h"

#include <cmath>

namespace mixtune {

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
  std::uint64_t rises = 0;    ///< How many are larger than the one before.
  double largest = 0;         ///< These three are sizes.
  double smallest = HUGE_VAL; ///< Zeros aside, which are exact as a rule.
  double largest_shift = 0;   ///< In the run that rounds upwards, beyond the last printed digit.
  double zero_becomes = 0;    ///< The largest that a zero is printed as in that run.
  bool positive = false;
  bool negative = false;
  Sighting last;
};

struct ResultSummary {
  std::vector<Series> series;   ///< Leaves out what varies or what a clock reaches.
  std::uint64_t integers = 0;   ///< The same.
  std::vector<Sighting> timers; ///< The numbers that grow with the speed of a clock.
};

/// Throws Error (original_failed) if the result cannot be read, or if its layout varies.
ResultSummary summarise(CheckSource &source, const FirstRuns &runs);

} // namespace mixtune
