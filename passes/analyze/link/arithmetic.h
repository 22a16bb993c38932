// What only the whole program can say about changes to its arithmetic.
#pragma once

#include "passes/analyze/link/program.h"

namespace mixtune::analyze {

/// Pins the genes of vector math if the program looks at the errors of math functions, which that does not report.
void withdraw_loop_changes(const Facts &facts, Body &body);

/// Sets Unit::transparent and Unit::zeroed. `unit_of` is by class.
void describe_storage(const Facts &facts, const Program &program, const List<UnitId, SlotId> &unit_of,
                      List<Unit> &units);

} // namespace mixtune::analyze
