// What the strategies that serve as baselines share: genes that are fixed sets of units, and a textbook genetic
// algorithm over them.
#pragma once

#include "ga/strategy.h"

#include <functional>

namespace mixtune {

/// Each gene is a set of units that narrow together.
using Genes = std::vector<std::vector<UnitId>>;
using Bits = std::vector<bool>;

/// A gene for each outermost group that the weights show in use.
Genes group_genes(const Model &model, const Groups &groups);

/// A gene for each unit that can narrow and is in use.
Genes unit_genes(const Model &model, const Groups &groups);

/// Narrows the genes whose bit is set.
Vector decode(const Model &model, const Genes &genes, const Bits &bits);

/// The cost of each of a generation's vectors; lower is fitter.
using GenerationCosts = std::function<std::vector<double>(const std::vector<Vector> &)>;

/// The cost of a vector that failed, above that of any that passed.
constexpr double failure_cost = 1e6;

/// Tournament selection, uniform crossover, bit-flip mutation and elitism, until the best cost stops falling.
void evolve_classic(SearchContext &context, const Genes &genes, const GenerationCosts &costs);

} // namespace mixtune
