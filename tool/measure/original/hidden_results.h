// What an ordinary run hides from the checks: the digits that it does not print, and results that follow its clock.
#pragma once

#include "tool/run/preloads.h"

namespace mixtune {

/// Runs the original in this environment, and keeps its files. Empty if it does not end as usual.
using OriginalRun = std::function<std::optional<RunFiles>(const Variables &)>;

/// A kind of run, and the reference for runs of that kind.
struct Viewpoint {
  std::string digits; ///< How far it prints every digit. Empty for nowhere.
  bool scripted_clock = false;
  Reference reference;

  [[nodiscard]] Variables environment(const Runner &runner, const std::filesystem::path &program,
                                      Variables others = {}) const;
};

struct HiddenResults {
  std::optional<Viewpoint> digits; ///< Set if rounding could hide a part of some tolerance.
  std::optional<Viewpoint> clock;  ///< Set if numbers that are left out repeat under a scripted clock.
};

/// `usual` is a run of `program` that `reference` was made from. Throws Error (original_failed) if a result stays
/// hidden.
HiddenResults find_hidden_results(Runner &runner, const std::filesystem::path &program, const Reference &reference,
                                  const RunFiles &usual, const OriginalRun &run);

} // namespace mixtune
