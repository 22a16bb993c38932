// What the models learn from.
#pragma once

#include "passes/model/model.h"

namespace mixtune {

enum class TrialStatus : std::uint8_t {
  passed,
  inaccurate,  ///< It ran to its end, and a check failed.
  failed,      ///< It crashed, hung, flooded its output or printed something that cannot be compared.
  unbuildable, ///< It did not compile or link.
};

/// What building and running one candidate showed.
struct Trial {
  TrialStatus status = TrialStatus::failed;
  /// The worst error as a ratio to its threshold, so at most 1 when it passed. Infinite when it has no size.
  double error = 0;
  /// What the search minimises, time or memory, over the original's. An inaccurate candidate has one too, from the run
  /// that checked it.
  std::optional<double> cost;
  double cost_noise = 0.05;   ///< The relative standard error of `cost`.
  std::vector<UnitId> pinned; ///< The units that made it unbuildable. The search leaves them alone from then on.
  /// For each check, what it adds to the original's error, over what that leaves of the threshold. Empty if
  /// the program did not run to its end.
  std::vector<double> errors;
};

} // namespace mixtune
