// AMPT-GA (Kotipalli et al., ICS 2019): a genetic algorithm over fixed groups, with static operation counts and its own
// cycle table. Its execution filter runs a candidate only if the table says that it beats the best valid one so far.
#include "ga/baselines/classic.h"
#include "ga/predict/scorer.h"

#include <algorithm>

namespace mixtune {

void search_ampt_ga(SearchContext &context) {
  const Model &model = context.problem.model;
  // Counting each loop as one pass would make a cast outside it outweigh all of its arithmetic, and nothing would run.
  const Weights weights = static_weights(model);
  const Hardware hardware = load_hardware("ampt-ga");
  const CostModel table({model, weights, hardware});
  double best = 1;
  evolve_classic(context, group_genes(model, find_groups(model, weights)), [&](const std::vector<Vector> &vectors) {
    std::vector<double> costs;
    for (const Vector &vector : vectors) {
      const std::size_t key = program_key(model, resolve(model, vector));
      if (!context.history.knows(key)) context.history.propose(key);
      double cost = table.time(vector);
      const bool filtered = cost >= best && !context.history.knows(key);
      if (!filtered && context.history.run({vector}).front().status != TrialStatus::passed) cost += failure_cost;
      best = std::min(best, cost);
      costs.push_back(cost);
    }
    return costs;
  });
}

} // namespace mixtune
