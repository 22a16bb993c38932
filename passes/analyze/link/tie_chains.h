// Reduces the ties between slots to one step for each variable, which is what users are shown.
#pragma once

#include "passes/analyze/link/program.h"

namespace mixtune::analyze {

/// `unit_of` and `pinned_at` are by class of slots. The second has the slot whose pin the unit shows.
std::vector<Tie> find_tie_chains(const Facts &facts, const Program &program, const List<UnitId, SlotId> &unit_of,
                                 const std::map<SlotId, SlotId> &pinned_at);

} // namespace mixtune::analyze
