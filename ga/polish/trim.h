// Takes the edits out of a winner that earn less time than a reviewer pays for reading them.
#pragma once

#include "ga/evaluator.h"
#include "passes/dataflow/groups.h"

#include <functional>

namespace mixtune {

/// The share of a winner's time that a patch this much shorter may cost: 1% for 100 lines, and at most 3%.
double worth_of_lines(int lines);

/// Whether a step that saves `lines` is worth its time, given what the steps before it have cost. A yes is final only
/// if `take` is set.
using IsAffordable = std::function<bool(const Vector &vector, int lines, bool take)>;

/// Restores each group that causes a clone, the numbers of each function, and each unit, where that shortens the patch
/// and is affordable. Then it keeps the literals of statements that run once as they are.
Vector trim_patch(const Model &model, const Weights &weights, const Groups &groups, Evaluator &evaluator, Vector vector,
                  const IsAffordable &is_affordable);

} // namespace mixtune
