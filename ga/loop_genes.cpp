#include "ga/loop_genes.h"

#include "ga/predict/parameters.h"

#include <algorithm>

namespace mixtune {

std::vector<LoopGene> find_loop_genes(const SearchContext &context) {
  const Model &model = context.problem.model;
  // Lanes mend a long sum, but they round what any other hazard needs exact, such as the total that a check reads.
  Part exact;
  for (const Hazard &hazard : context.problem.hazards)
    if (hazard.kept && hazard.kind != HazardKind::sum) exact.merge(hazard.part);
  const auto is_exact = [&](NodeId n) { return exact.operations.contains(model.nodes[n].parent); };

  std::map<UnitId, double> shares;
  for (const Region &region : context.cost.regions())
    for (const LoopChange &change : region.changes)
      shares[leader(model, change.gene)] +=
          change.kind == Transform::sums && std::ranges::any_of(change.nodes, is_exact) ? -HUGE_VAL : region.time_share;
  std::vector<LoopGene> genes;
  for (const auto &[unit, share] : shares)
    if (share >= parameters::loop_change_share) genes.push_back({unit, share});
  std::ranges::stable_sort(genes, {}, &LoopGene::time_share);
  return genes;
}

bool has_effect(const Model &model, const Vector &vector, UnitId gene) {
  const Formats formats = resolve(model, vector);
  return std::ranges::any_of(find_loop_changes(model), [&](const LoopChange &change) {
    return leader(model, change.gene) == gene && is_applied(model, change, formats);
  });
}

std::vector<UnitId> find_idle_genes(SearchContext &context, TrialRecord best) {
  std::vector<UnitId> idle;
  for (const LoopGene &gene : find_loop_genes(context)) {
    if (!has_effect(context.problem.model, best.vector, gene.unit)) continue;
    Vector without = best.vector;
    without[gene.unit] = Format::follow;
    const Trial trial = context.history.run({without}).front();
    if (trial.status != TrialStatus::passed ||
        trial.cost.value_or(1) > best.trial.cost.value_or(1) * parameters::loop_change_gain)
      continue;
    idle.push_back(gene.unit);
    best = {without, trial};
  }
  return idle;
}

} // namespace mixtune
