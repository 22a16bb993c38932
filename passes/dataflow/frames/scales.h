// Chooses power-of-two scales for hot code whose values leave the range of fp32.
#pragma once

#include "passes/dataflow/frames/statements.h"

namespace mixtune {

/// No hot statement needs a conversion under them. Empty if none are needed, or none would do.
Shifts choose_scales(const Statements &statements, const Weights &weights);

} // namespace mixtune
