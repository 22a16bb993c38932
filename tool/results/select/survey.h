// Works out from the original's runs which of its numbers one check can compare.
#pragma once

#include "tool/results/select/variation.h"

namespace mixtune {

struct Survey {
  Variation variation;
  NumberSet skipped;
  std::uint64_t reals = 0;  ///< That are compared.
  long double largest = 0;  ///< Of the numbers that are compared.
  bool zero_passes = false; ///< In the place of some number, a zero would pass.
  std::vector<LeftOut> left_out;
  std::vector<Advice> warnings;
};

/// Throws Error (original_failed) if nothing is left to compare, and (usage) for a quantity that names no number.
Survey survey(CheckSource &source, std::span<const RunFiles> runs, std::span<const FalsifiedRun> falsified_runs);

} // namespace mixtune
