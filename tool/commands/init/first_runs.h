// The runs of the original from which `init` guesses the checks.
#pragma once

#include "tool/build/workspace.h"
#include "tool/commands/init/self_tests.h"
#include "tool/results/judge/reference.h"
#include "tool/run/runner.h"

namespace mixtune {

class FirstRuns {
public:
  /// Builds and runs the program. Throws Error (original_failed) if that fails. `config` must outlive this.
  explicit FirstRuns(const Config &config);

  std::vector<RunFiles> usual; ///< Two.
  std::vector<FalsifiedRun> falsified_runs;
  std::optional<RunFiles> with_all_digits;
  std::optional<RunFiles> rounded_upwards; ///< With all digits too.
  double seconds = 0;                      ///< Of the first.
  double busy_seconds = 0;                 ///< The same, less the time in which it waited.
  int exit_status = 0;

  /// Costs an analysis, a build and a few runs.
  std::vector<SelfTest> look_for_self_tests();

private:
  Workspace workspace_;
  Runner runner_;
  Limits limits_;
};

} // namespace mixtune
