// Delta debugging, as in Precimonious: shrinks the set of units that stay wide until no single one can leave it.
#include "ga/baselines/classic.h"

#include <algorithm>

namespace mixtune {
namespace {

using GeneSet = std::vector<std::size_t>;

/// Each of `parts` equal slices of the set, then the complement of each.
std::vector<GeneSet> slices_and_complements(const GeneSet &wide, std::size_t parts) {
  std::vector<GeneSet> sets(2 * parts);
  for (std::size_t part = 0; part < parts; ++part)
    for (std::size_t i = 0; i < wide.size(); ++i)
      sets[i * parts / wide.size() == part ? part : parts + part].push_back(wide[i]);
  return sets;
}

/// The index of the fastest that passed.
std::optional<std::size_t> fastest_passing(SearchContext &context, const Genes &genes,
                                           const std::vector<GeneSet> &sets) {
  std::vector<Vector> candidates;
  for (const GeneSet &wide : sets) {
    Bits bits(genes.size(), true);
    for (const std::size_t gene : wide) bits[gene] = false;
    candidates.push_back(decode(context.problem.model, genes, bits));
  }
  const std::vector<Trial> trials = context.history.run(candidates);
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < trials.size(); ++i)
    if (trials[i].status == TrialStatus::passed && (!best || trials[i].cost < trials[*best].cost)) best = i;
  return best;
}

} // namespace

void search_delta(SearchContext &context) {
  const Genes genes = unit_genes(context.problem.model, context.groups);
  if (fastest_passing(context, genes, {GeneSet{}})) return;
  GeneSet wide;
  for (std::size_t gene = 0; gene < genes.size(); ++gene) wide.push_back(gene);
  for (std::size_t parts = 2; wide.size() > 1 && context.history.is_open();) {
    parts = std::min(parts, wide.size());
    const std::vector<GeneSet> sets = slices_and_complements(wide, parts);
    if (const std::optional<std::size_t> best = fastest_passing(context, genes, sets)) {
      wide = sets[*best];
      parts = *best < parts ? 2 : std::max<std::size_t>(parts - 1, 2);
    } else if (parts == wide.size()) {
      return;
    } else {
      parts *= 2;
    }
  }
}

} // namespace mixtune
