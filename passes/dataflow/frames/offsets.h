// Chooses reference values for hot buffers whose numbers differ only in their last digits.
#pragma once

#include "passes/dataflow/frames/statements.h"

namespace mixtune {

/// Adds those whose offsets cancel in the hot statements, and whose differences plain fp32 would hardly keep within
/// this relative tolerance.
void choose_offsets(const Statements &statements, const Weights &weights, double tolerance, Shifts &shifts);

} // namespace mixtune
