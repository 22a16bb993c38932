// A genetic algorithm over the profile's groups with no execution filter: every candidate runs, and its measured time
// is its fitness.
#include "ga/baselines/classic.h"

namespace mixtune {

void search_ga_unfiltered(SearchContext &context) {
  evolve_classic(context, group_genes(context.problem.model, context.groups), [&](const std::vector<Vector> &vectors) {
    std::vector<double> costs;
    for (const Trial &trial : context.history.run(vectors))
      costs.push_back(trial.status == TrialStatus::passed ? trial.cost.value_or(1) : failure_cost + trial.error);
    return costs;
  });
}

} // namespace mixtune
