// The genes that change a loop's arithmetic. They are on from the start, since they act only where the loop narrows.
#pragma once

#include "ga/strategy.h"

namespace mixtune {

struct LoopGene {
  UnitId unit;
  double time_share = 0;
};

/// Those of hot loops, coolest first.
std::vector<LoopGene> find_loop_genes(const SearchContext &context);

/// No model knows whether a compiler will vectorise a loop. This runs a trial that has passed without each of its
/// changes in turn, and returns the genes that bought no time.
std::vector<UnitId> find_idle_genes(SearchContext &context, TrialRecord best);

/// Whether the gene changes the vector's program.
bool has_effect(const Model &model, const Vector &vector, UnitId gene);

} // namespace mixtune
