#include "ga/explain/widening.h"

#include "ga/predict/cost.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace mixtune {
namespace {

/// The worst of the kept hazards that need the unit wide, or null.
const Hazard *find_safeguarded(const Problem &problem, const std::vector<NodeId> &roots, UnitId unit) {
  const Model &model = problem.model;
  const auto is_it = [&](UnitId other) { return other != none && leader(model, other) == unit; };
  for (const Hazard &hazard : problem.hazards)
    if (hazard.kept &&
        (std::ranges::any_of(hazard.part.units, is_it) ||
         std::ranges::any_of(hazard.part.operations, [&](NodeId n) { return is_it(model.nodes[roots[n]].compute); })))
      return &hazard;
  return nullptr;
}

} // namespace

std::vector<Evidence> explain_widening(const Problem &problem, const Measurements &measured, const Vector &chosen) {
  const Model &model = problem.model;
  const CostModel cost(problem);
  const std::vector<NodeId> roots = find_roots(model);
  std::vector<Evidence> evidence;
  for (const UnitId u : model.units.ids()) {
    Evidence &each = evidence.emplace_back(Evidence{.time_share = cost.unit_shares()[u]});
    if (chosen[u] == problem.origin->vector[u]) continue;
    double least_error = INFINITY;
    for (const auto *records : {&measured.trials, &measured.emulations})
      for (const TrialRecord &record : *records)
        if (record.vector[u] != chosen[u]) least_error = std::min(least_error, record.trial.error);
    const Hazard *hazard = find_safeguarded(problem, roots, u);
    each.for_accuracy = least_error > 1 || hazard != nullptr;
    if (problem.origin->required.units.contains(u))
      each.reason = "'keep' lists it";
    else if (hazard != nullptr)
      each.reason = fmt::format("a hazard at {}: {}", describe(model, model.nodes[hazard->node].place), hazard->text);
    else if (least_error <= 1)
      each.reason = "it is wide in the best candidate that was built, though another passed without it";
    else if (std::isfinite(least_error))
      each.reason = fmt::format("every candidate that left it narrow failed, by at least {:.3g} times the threshold",
                                least_error);
    else
      each.reason = "no candidate that left it narrow gave a usable result";
  }
  return evidence;
}

} // namespace mixtune
