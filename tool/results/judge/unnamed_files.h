// Judges for the files that a program writes and no check names, and what can be said of those that can have none.
#pragma once

#include "tool/results/judge/judge.h"

namespace mixtune {

struct UnnamedFiles {
  int lender = 0;                   ///< The check whose tolerance they have.
  std::vector<Judge> judges;        ///< One for each file or series of files.
  std::vector<UnseenChange> opaque; ///< Those that cannot be read, or for which no check has a tolerance.
};

/// Leaves out the files that the user has waived.
UnnamedFiles find_unnamed_files(std::span<const Check> checks, std::span<const RunFiles> runs,
                                std::span<const FalsifiedRun> falsified_runs);

/// Counts what such a judge found as more numbers of the lender's comparison.
void add_borrower(Comparison &lender, Comparison borrower);

/// Whether the file, or each of the series, has the same bytes in both runs.
bool keeps_bytes(const std::string &source, const RunFiles &original, const RunFiles &run);

/// Whether a number on standard error that is no time differs between `expected` and `run`.
bool changes_standard_error(std::span<const RunFiles> runs, std::span<const FalsifiedRun> falsified_runs,
                            const RunFiles &expected, const RunFiles &run);

} // namespace mixtune
