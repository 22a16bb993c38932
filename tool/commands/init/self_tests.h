// Finds where a program tests its own result, by reversing its comparisons one at a time and watching what it says.
#pragma once

#include "tool/run/runner.h"

namespace mixtune {

struct SelfTest {
  std::string place;
  std::string expression; ///< The number that is tested, as the source has it.
  double value = 0;       ///< Its largest size in the original's run.
  double bound = 0;       ///< Zero in a test for equality.
  bool runs_once = false; ///< One that runs at each step may only guard against a blow-up.
  std::string words;      ///< What the program prints only if the test passes, or else only if it fails. May be empty.
  bool words_mean_failure = false;
};

/// Analyses the program, builds it once more, and runs that a few times. Empty if any of this cannot be done.
std::vector<SelfTest> find_self_tests(const Config &config, Runner &runner, const Limits &limits, int exit_status);

} // namespace mixtune
