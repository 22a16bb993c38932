// The error budget as the reports show it: for each check, which variables use how much of its threshold.
#pragma once

#include "tool/measure/outcome.h"

namespace mixtune {

struct BudgetRow {
  int check = none; ///< `none` if the program did not run to its end.
  bool in_patch = false;
  double ratio = 0;  ///< To the threshold. Infinite if the error has no size.
  std::string share; ///< "12%", "35 times", "fails"
  std::string names; ///< "r, u, w and 3 more in compute_fluxes"
  std::vector<UnitId> units;
};

/// By check, the patch's before the others, and then the largest first. Of the parts that stayed wide, only those that
/// take a tenth of a threshold or more.
std::vector<BudgetRow> budget_rows(const Outcome &outcome);

/// "check 0, in the patch", "check 1, if narrowed"
std::string budget_heading(const BudgetRow &row);

/// How the shares were measured, or why some were not. Empty if there is nothing to say.
std::string describe_budget(const Outcome &outcome);

} // namespace mixtune
