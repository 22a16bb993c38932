// Decides which hazards stay wide, and words those that a patch accepts as risks.
#pragma once

#include "ga/strategy.h"

namespace mixtune {

/// Sets `kept` and `unpin_gain`, going by the cost model. `unpinned` is by unit: the user has lifted its precautions.
void choose_safeguards(const Problem &problem, double min_gain, const std::vector<bool> &unpinned,
                       std::vector<Hazard> &hazards);

/// Call it once `bold` has run with the safeguards. Those that take time may cost more than was predicted. If the refit
/// leaves that open, it runs without them, and they are lifted if they prove too dear. Stretching must then clear them.
void measure_safeguards(SearchContext &context, const Vector &bold);

/// The hazards that a vector exposes, as one entry for each cause.
struct ExposedCause {
  const Hazard *worst = nullptr;
  std::set<VariableId> variables;
  std::set<std::pair<FileId, int>> lines;
};

/// Worst first.
std::vector<ExposedCause> find_exposed_causes(const Model &model, std::span<const Hazard> hazards,
                                              const Vector &vector);

} // namespace mixtune
